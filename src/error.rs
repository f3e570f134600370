pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The message says what was given, why it fails and what to do.
    #[error("{0}")]
    Invalid(String),
    /// These constraints rule out one included row or, without one, every row. Callers know their names.
    #[error("constraints {constraints:?} conflict")]
    Conflict { constraints: Vec<usize>, row: Option<usize> },
    #[error("interrupted")]
    Interrupted,
    /// A result failed its final check.
    #[error("internal error: {0}; please report this with your model")]
    Internal(String),
}

/// Returns `Error::Invalid` with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
