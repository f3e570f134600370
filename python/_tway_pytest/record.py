"""Recording what each test covers, how long it takes and how it ends, in a coverage.py database."""

from __future__ import annotations

import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pytest

from _tway_pytest.options import is_worker, path_of

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter
    from coverage import Coverage, CoverageData

# A test's outcome is the last of these that any of its phases has.
_OUTCOMES = ("passed", "skipped", "failed")
# These override the project's own settings. The sysmon core, the default from Python 3.14, credits a line to
# its first test only, and other contexts would be mixed up with the tests.
_SETTINGS: dict[str, Any] = {
    "run:core": "ctrace",
    "run:context": None,
    "run:dynamic_context": None,
    "run:parallel": False,
    "run:patch": [],
    "run:disable_warnings": ["no-data-collected", "module-not-measured", "already-imported", "no-ctracer"],
}


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._path = config, path_of(config, config.option.tway_record)
        if config.getoption("cov_source", None) and not config.getoption("no_cov", False):
            raise pytest.UsageError("--tway-record measures coverage itself, so it needs --no-cov with --cov")
        if self._path.is_dir() or not self._path.parent.is_dir():
            raise pytest.UsageError(f"--tway-record: {self._path} is no file name in an existing folder")
        self._folder = TemporaryDirectory(prefix="tway-")
        config.add_cleanup(self._folder.cleanup)
        self._coverage = _start(config, Path(self._folder.name, "own"))
        self._tests: dict[str, tuple[float, str]] = {}
        self._test_files: set[str] = set()
        self._from_workers: list[bytes | None] = []
        self._notes: list[str] = []

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        # Not doctests, whose file is the code under test.
        if isinstance(item, pytest.Function):
            self._test_files.add(str(item.path))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, object, object]:
        with self._context(item, "setup"):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, object, object]:
        with self._context(item, "run"):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, object, object]:
        with self._context(item, "teardown"):
            return (yield)

    @contextmanager
    def _context(self, item: pytest.Item, phase: str) -> Iterator[None]:
        self._coverage.switch_context(f"{item.nodeid}|{phase}")
        try:
            yield
        finally:
            self._coverage.switch_context("")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        seconds, outcome = self._tests.get(report.nodeid, (0.0, "passed"))
        if report.outcome in _OUTCOMES:
            outcome = max(outcome, report.outcome, key=_OUTCOMES.index)
        self._tests[report.nodeid] = seconds + max(report.duration, 0), outcome

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._from_workers.append(getattr(node, "workeroutput", {}).get("tway_record"))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        data = self._stop()
        if is_worker(self._config):
            self._config.workeroutput["tway_record"] = _bytes_of(data)  # type: ignore[attr-defined]
        elif exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            self._notes.append(f"{self._path} was not written, since the run did not finish")
        elif fault := self._save(data):
            self._notes.append(f"{self._path} was not written, since {fault}")
            session.exitstatus = exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_unconfigure(self) -> None:
        self._coverage.stop()  # In case no session ran.

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        for note in self._notes:
            terminalreporter.line(f"tway: {note}")

    def _stop(self) -> CoverageData:
        self._coverage.stop()
        data = self._coverage.get_data()
        # Only a test covers its own lines, so with them no test could be dropped.
        own, root = {Path(file).resolve() for file in self._test_files}, self._config.invocation_params.dir
        places = {file: (root / file).resolve() for file in data.measured_files()}
        if unwanted := [f for f, at in places.items() if at in own or at.name == "conftest.py"]:
            data.purge_files(unwanted)
        return data

    def _save(self, data: CoverageData) -> str | None:
        """Write the record, or say why not. The minimiser would drop a test whose lines were lost."""
        from coverage import CoverageData

        from tway._base.display import counted
        from tway._base.errors import listing
        from tway._base.files import write_atomically

        for number, content in enumerate(self._from_workers):
            if content is None:
                return "a worker crashed, and its coverage is lost"
            path = Path(self._folder.name, str(number))
            path.write_bytes(content)
            part = CoverageData(str(path))
            part.read()
            data.update(part)
        with closing(sqlite3.connect(_file_of(data))) as database, database:
            database.execute("CREATE TABLE tway_test(id TEXT PRIMARY KEY, seconds REAL, outcome TEXT)")
            rows = [(test, *result) for test, result in self._tests.items()]
            database.executemany("INSERT INTO tway_test VALUES (?, ?, ?)", rows)
            used = "SELECT context_id FROM line_bits UNION SELECT context_id FROM arc"
            contexts = database.execute(f"SELECT context FROM context WHERE id IN ({used})").fetchall()
        measured = {context.rpartition("|")[0] for (context,) in contexts} - {""}
        if not measured:
            return "no test ran a line outside the test files. Name the code under test with --tway-source"
        try:
            write_atomically(self._path, _bytes_of(data))
        except OSError as error:
            return str(error)
        self._notes.append(f"recorded {counted(len(self._tests), 'test')} in {self._path}")
        if idle := [test for test, _, outcome in rows if outcome == "passed" and test not in measured]:
            self._notes.append(
                f"{counted(len(idle), 'test')} ran no measured line, so `tway minimize` needs --keep to keep "
                f"any that work in a child process: {listing(idle, most=5)}"
            )
        return None


def _start(config: pytest.Config, path: Path) -> Coverage:
    needs = "--tway-record needs coverage.py 7.10 or later. Install it with: pip install -U coverage"
    try:
        import coverage
    except ImportError:
        raise pytest.UsageError(needs) from None
    if coverage.version_info < (7, 10):
        raise pytest.UsageError(needs)
    try:
        measure = coverage.Coverage(data_file=str(path), source=config.option.tway_source)
        for name, value in _SETTINGS.items():
            measure.set_option(name, value)
        # The plugin is no third party when it is installed in editable mode.
        omitted: Any = measure.get_option("run:omit") or []
        measure.set_option("run:omit", [*omitted, str(Path(__file__).with_name("*"))])
        measure.start()
    except coverage.CoverageException as error:
        raise pytest.UsageError(f"--tway-record: {error}") from None
    return measure


def _file_of(data: CoverageData) -> Path:
    data.measured_contexts()  # It creates the file, if nothing was stored.
    return Path(data.data_filename())


def _bytes_of(data: CoverageData) -> bytes:
    return _file_of(data).read_bytes()
