"""Reads PICT and ACTS files a second time, sharing nothing with tway, and judges rows with a SAT solver."""

import operator
import re
from fnmatch import fnmatchcase
from itertools import combinations, count, product
from typing import NamedTuple

from pysat.solvers import Minisat22

RELATIONS = {
    "=": operator.eq, "<>": operator.ne, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
NAME, STRING = r"\[(?:\\.|[^\]\\])*\]", r'"(?:\\.|[^"\\])*"'
LITERAL = rf"{STRING}|[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
PICT_TERM = re.compile(
    rf"({NAME})\s*(NOT)?\s*(<>|<=|>=|=|<|>|LIKE|IN)\s*({NAME}|{LITERAL}|\{{(?:{STRING}|[^}}])*\}})"
    r"|Is(Negative|Positive)\s*\(([^)]*)\)",
    re.IGNORECASE,
)


class Level(NamedTuple):
    names: tuple
    negative: bool = False


class Gate:
    """A literal, on which Python's own operators, and so its parser, build clauses. ``a <= b`` implies."""

    def __init__(self, referee, literal):
        self.referee, self.literal = referee, literal

    def __invert__(self):
        return Gate(self.referee, -self.literal)

    def __or__(self, other):
        return self.referee.any([self.literal, other.literal])

    def __and__(self, other):
        return ~(~self | ~other)

    def __le__(self, other):
        return ~self | other


class Referee:
    def __init__(self, factors):
        self.factors, self.solver, self.fresh, self.gates = factors, Minisat22(), count(1), []
        self.cells = {name: [next(self.fresh) for _ in levels] for name, levels in factors.items()}
        for cells in self.cells.values():
            self.solver.append_formula([cells, *([-a, -b] for a, b in combinations(cells, 2))])
        self.negative = {
            cell
            for name, levels in factors.items()
            for cell, level in zip(self.cells[name], levels, strict=True)
            if level.negative
        }
        self.solver.append_formula([[-a, -b] for a, b in combinations(self.negative, 2)])

    def any(self, literals):
        gate = next(self.fresh)
        self.solver.append_formula([[-gate, *literals], *([gate, -literal] for literal in literals)])
        return Gate(self, gate)

    def where(self, name, test):
        pairs = zip(self.cells[name], self.factors[name], strict=True)
        return self.any([cell for cell, level in pairs if test(level)])

    def placeholder(self, gate):
        self.gates.append(gate)
        return f" g[{len(self.gates) - 1}] "

    def require(self, expression):
        assert re.fullmatch(r"[g\d\[\]()&|~<=\s]*", expression), expression
        self.solver.add_clause([eval(f"({expression})", {"g": self.gates}).literal])

    def fault(self, rows, factor_sets):
        """What is wrong with rows of printed levels, or None."""
        printed = {name: {} for name in self.factors}
        for name, levels in self.factors.items():
            for cell, level in zip(self.cells[name], levels, strict=True):
                for text in level.names:
                    printed[name].setdefault("~" * level.negative + text, []).append(cell)
        # Levels that print alike cannot be told apart, so the text stands for each of them.
        rows = [
            {n: printed[n][text] for n, text in row.items() if (n[:1], text) != ("$", "?")} for row in rows
        ]
        for index, row in enumerate(rows):
            if not self.solver.solve([c[0] if len(c) == 1 else self.any(c).literal for c in row.values()]):
                return f"row {index} is invalid"
        marks = [self.negative.intersection(cells[0] for cells in row.values()) for row in rows]
        ordinary = [-cell for cell in self.negative]
        for names in factor_sets:
            held = {
                cells
                for row, mark in zip(rows, marks, strict=True)
                for cells in product(*(row.get(name, ()) for name in names))
                if mark <= set(cells)
            }
            for cells in set(product(*(self.cells[name] for name in names))) - held:
                if self.solver.solve([*cells, *(ordinary if self.negative.isdisjoint(cells) else ())]):
                    return f"a tuple of {', '.join(names)} is missing"
        return None


def read_acts(text):
    """Only what the competition's files use."""
    head, _, rules = text.partition("[Constraint]")
    lines = re.findall(r"^(\w+) *\((\w+)\) *:(.*)", head, re.MULTILINE)
    referee = Referee({n: [Level((v.strip().lower(),)) for v in values.split(",")] for n, _, values in lines})
    kinds = {name: int if kind == "int" else str for name, kind, _ in lines}

    def term(match):
        name, sign, value = match[1], match[2] or "=", (match[3] or "true").strip('"').lower()
        holds = referee.where(name, lambda at: RELATIONS[sign](kinds[name](at.names[0]), kinds[name](value)))
        return referee.placeholder(holds)

    for line in rules.splitlines():
        if line.strip() and not line.startswith("--"):
            line = re.sub(r'(\w+)(?: *(!=|<=|>=|=|<|>) *("[^"]*"|-?\w+))?', term, line)
            referee.require(line.replace("=>", "<=").replace("&&", "&").replace("||", "|").replace("!", "~"))
    return referee


class Pict:
    """A file that PICT accepts, under flags such as ``{"o": "3"}``."""

    def __init__(self, text, flags):
        self.flags, self.key = flags, str if "c" in flags else str.upper
        self.separator = {"space": " ", "tab": "\t"}.get(flags.get("d"), flags.get("d", ","))
        self.factors, self.names, self.orders, self.sub_models = {}, {}, {}, []
        lines = [line for line in re.split("[\n\0]", text) if line.strip()[:1] not in ("", "#")]
        while lines and not re.match(
            r"(IF$|IF.*(\[.*\]|ISNEG|ISPOS)|[(\[].*\]|NOT\b.*\[|IS(NEGA|POSI)TIVE\()", lines[0].strip(), re.I
        ):
            line = lines.pop(0)
            (self._sub_model if re.match(r"\s*\{.*\}", line) else self._factor)(line)
        self.referee = Referee(self.factors)
        rules = PICT_TERM.sub(self._term, " ".join(lines)).upper()
        for rule in rules.replace("NOT", "~").replace("AND", "&").replace("OR", "|").split(";")[:-1]:
            parts = [f"({part})" for part in re.split("IF|THEN|ELSE", rule.replace("G", "g")) if part.strip()]
            self.referee.require("<=".join(parts[:2]))
            if len(parts) == 3:
                self.referee.require(f"{parts[0]}|{parts[2]}")

    def _factor(self, line):
        name, values = line.split(":" if ":" in line else self.separator, 1)
        name, order = re.fullmatch(r"\s*(.*?)\s*(?:@\s*(\d+)\s*)?", name).groups()
        levels = []
        for value in map(str.strip, values.split(self.separator)):
            if re.fullmatch("<.*>", value) and self.key(value[1:-1]) in self.names:
                levels += self.factors[self.names[self.key(value[1:-1])]]
                continue
            value = re.sub(r"\(\s*0*[1-9][\d.]*\s*\)$", "", value)
            first, *aliases = map(str.strip, value.split(self.flags.get("a", "|")))
            levels.append(Level((first.removeprefix("~").strip(), *aliases), first.startswith("~")))
        self.factors[name], self.names[self.key(name)] = list(dict.fromkeys(levels)), name
        self.orders[name] = 1 if name.startswith("$") else int(order or 0)

    def _sub_model(self, line):
        names, order = re.match(r"\s*\{(.*?)\}\s*@?\s*(\d*)", line).groups()
        for separator in (",", self.separator):
            members = {self.names.get(self.key(name.strip())) for name in names.strip().split(separator)}
            if None not in members:
                self.sub_models.append((members, int(order or 0)))
                return

    def _literal(self, text):
        return self.key(re.sub(r"\\(.)", r"\1", text[1:-1])) if text[0] in '"[' else float(text)

    def _value(self, name, level):
        numeric = all(
            re.fullmatch(LITERAL, at.names[0]) and at.names[0][0] != '"' for at in self.factors[name]
        )
        return float(level.names[0]) if numeric else self.key(level.names[0])

    def _term(self, match):
        left, negated, sign, right, function, argument = match.groups()
        referee = self.referee
        if function:
            names = [self.names[self.key(argument.strip())]] if argument.strip() else self.factors
            gate = referee.any(
                [cell for name in names for cell in referee.cells[name] if cell in referee.negative]
            )
            return referee.placeholder(gate if function.lower() == "negative" else ~gate)
        name = self.names[self._literal(left)]
        related = RELATIONS.get(sign, operator.eq)
        if sign.upper() == "LIKE":
            related = _like

        def against(values):
            return referee.where(name, lambda at: any(related(self._value(name, at), v) for v in values))

        if right[0] == "[":
            other = self.names[self._literal(right)]
            pairs = zip(referee.cells[other], self.factors[other], strict=True)
            gate = referee.any(
                [(Gate(referee, c) & against([self._value(other, at)])).literal for c, at in pairs]
            )
        else:
            gate = against([self._literal(text) for text in re.findall(LITERAL, right, re.IGNORECASE)])
        return referee.placeholder(~gate if negated else gate)

    def factor_sets(self):
        """The sets of factors whose tuples the file asks for. Results, which may print as ?, are in none."""
        inputs = [name for name in self.factors if not name.startswith("$")]
        inside = set().union(*(members for members, _ in self.sub_models))
        strength = int(self.flags.get("o", min(2, len(self.sub_models) + len(set(inputs) - inside))))
        yield from combinations(inputs, 1)
        if self.sub_models:
            own = [(members, order or min(strength, len(members))) for members, order in self.sub_models]
            yield from (names for members, order in own for names in combinations(members, order))
            yield from (t for t in combinations(inputs, strength) if all(len(m & {*t}) <= n for m, n in own))
        else:
            orders = {name: self.orders[name] or strength for name in inputs}
            for order in set(orders.values()):
                yield from combinations([name for name in inputs if orders[name] >= order], order)

    def fault(self, output):
        # Nothing is quoted, so a tab in a name or a value must be hidden before the lines are split.
        texts = {
            *self.factors,
            *(text for levels in self.factors.values() for at in levels for text in at.names),
        }
        for text in sorted((text for text in texts if "\t" in text), key=len, reverse=True):
            output = output.replace(text, text.replace("\t", "\0"))
        header, *lines = (
            [cell.replace("\0", "\t") for cell in line.split("\t")]
            for line in output.removesuffix("\n").split("\n")
        )
        return self.referee.fault(
            [dict(zip(header, line, strict=True)) for line in lines], self.factor_sets()
        )


def _like(text, pattern):
    return fnmatchcase(text, pattern.replace("[", "[[]"))
