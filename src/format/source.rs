//! Text with a name, and errors that point into it.

/// A message with the file, the line and a caret under the fault.
#[derive(Debug, thiserror::Error)]
#[error("{file}, line {line}: {message}\n    {excerpt}\n    {}^", " ".repeat(*.caret))]
pub struct FormatError {
    file: String,
    line: usize,
    message: String,
    excerpt: String,
    caret: usize,
    /// PICT has an exit code for faults in constraints.
    pub in_constraint: bool,
}

/// What is wrong at a byte offset of some source.
#[derive(Debug)]
pub(super) struct Fault {
    pub offset: usize,
    pub message: String,
}

impl Fault {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }
}

/// The text of a file or a constraint, with every kind of line end made `\n`.
pub struct Source {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace(['\r', '\0'], "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name: name.to_owned(), text, line_starts }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The lines that hold anything, trimmed.
    pub(super) fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().map(trim).filter(|line| !line.is_empty())
    }

    /// Where a slice of `text()` starts.
    pub(super) fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// An error at a slice of `text()`.
    pub(super) fn error_at(&self, part: &str, message: impl Into<String>) -> FormatError {
        self.locate(Fault::new(self.offset_of(part), message))
    }

    pub(super) fn locate(&self, fault: Fault) -> FormatError {
        const CONTEXT: usize = 60;
        // What is missing at the end belongs after the last word, not on a blank line below it.
        let offset = fault.offset.min(self.text.trim_end().len());
        let line = self.line_at(offset);
        let before = &self.text[self.line_starts[line - 1]..offset];
        let hidden = before.chars().count().saturating_sub(CONTEXT);
        let after = self.text[offset..].chars().take_while(|&c| c != '\n').take(CONTEXT);
        let shown = before.chars().skip(hidden).chain(after);
        FormatError {
            file: self.name.clone(),
            line,
            message: fault.message,
            excerpt: shown.map(|c| if c.is_control() { ' ' } else { c }).collect(),
            caret: before.chars().count() - hidden,
            in_constraint: false,
        }
    }
}

/// Control characters count too: old editors end a file with Ctrl-Z.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(is_blank)
}
