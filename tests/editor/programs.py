"""Programs that several tests edit."""

import itertools

GUARD = """\
/// Keeps the gate.
program Guard

/// What it does.
type Plan = {
    /// Stand its ground.
    Fight,
    Flee
}

/// Rounds down.
fn half(a) = floor(a / 2)

variables {
    /// What it does next.
    Next   : Plan
    Health : bins { Low < 30, Fair < 70, High }
    Noise  : bool
}

decomposition {
    P(Next) P(Health | Next) P(Noise | Next Health)
}

forms {
    P(Next) = table { Fight: 0.8, Flee: x }
    P(Health | Next) = table {
        Next \\ Health | Low  Fair High
        Fight         | 0.05 x    x
        Flee          | x    0.2  0.1
    }
    P(Noise | Next Health) = dirac(Next == Flee)
}

questions {
    /// What to do.
    decide = P(Next | Health)
}
"""


def guard(*changes: str) -> str:
    """The guard with each text, which it has once, replaced by the next."""
    text = GUARD
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def pointing(marked: str) -> str:
    """The guard with the cursor where `marked` has it."""
    return guard(marked.replace("▮", ""), marked)


def sensors(size: int) -> str:
    return " ".join(f"S{a}_{b}=true" for a, b in itertools.combinations(range(size), 2))


def dense(size: int) -> str:
    """A sensor for each pair of `size` coins, so that any plan has a table of 2^size entries."""
    pairs = list(itertools.combinations(range(size), 2))
    terms = [f"P(C{a})" for a in range(size)]
    forms = [f"{term} = table {{ true: 0.3, false: x }}" for term in terms]
    for a, b in pairs:
        terms.append(f"P(S{a}_{b} | C{a} C{b})")
        forms.append(f"{terms[-1]} = table {{ C{a} C{b} \\ S{a}_{b} | true false")
        forms.append("true true | 0.9 x\n_ _ | 0.2 x }")
    names = [f"C{a}" for a in range(size)] + [f"S{a}_{b}" for a, b in pairs]
    return "\n".join(
        ["program Dense", f"variables {{ {', '.join(names)} : bool }}"]
        + ["decomposition {", *terms, "}", "forms {", *forms, "}"]
        + [f"questions {{ ha▮rd = P(C0 | {sensors(size)}) }}"]
    )
