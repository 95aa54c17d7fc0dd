//! The codes of mistakes in questions and in what is given to them.

crate::diagnostic::codes! {
    NEEDS_UNKNOWN = "needs-unknown",
    NEEDS_INPUT = "needs-input",
    AMBIGUOUS_WEIGHTS = "ambiguous-weights",
    BAD_FILTER = "bad-filter",
    NO_SIZE = "no-size",
    TOO_COSTLY = "too-costly",
    BAD_EVIDENCE = "bad-evidence",
    IMPOSSIBLE_EVIDENCE = "impossible-evidence",
    UNUSED_KNOWN = "unused-known",
    IMPOSSIBLE_CASE = "impossible-case",
    UNCHECKED_EVIDENCE = "unchecked-evidence",
}
