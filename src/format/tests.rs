use proptest::prelude::*;

use super::*;

const ACTS: &str =
    "[Parameter]\nn (int) : -3, 0, 2\nm(int):0,2,3\nf (boolean) : TRUE, false\ne (enum) : a, [A] ; n\n";
const PICT: &str = "A @ 1: 1, 2 (3), ~0\né: ß | x, <A>\n$R: a, b\n{ A, é } @ 2\nIF [A] * (2 + [A]) > 1 AND NOT \
                    IsNegative(é) THEN [$R] IN {\"a\"} ELSE [é] LIKE \"?\";\n";
const DIMACS: &str = "c 1 Credit card\nc 2$ B nonbool 3\nc 4 B\np cnf 4 2\n1 -2\n0 3 0\n%\n0\n";

fn acts_with(tail: &str) -> Result<ModelFile, FormatError> {
    acts::read(&Source::new("m", &format!("{ACTS}{tail}")))
}

#[test]
fn acts_constraints_mean_what_they_say() {
    type Meaning = fn(i32, i32, bool, u16) -> bool;
    let cases: [(&str, Meaning); 8] = [
        ("C1: f => n > -3 && e = \"A\" || m == 3", |n, m, f, e| !f || (n > -3 && e == 1) || m == 3),
        ("!f || ~(n != m)", |n, m, f, _| !f || n == m),
        ("m != 0 && n / m = -1", |n, m, _, _| m != 0 && n / m == -1),
        ("n - m - 1 < -(m % 2) * 2", |n, m, _, _| n - m - 1 < -(m % 2) * 2),
        ("((e)!=(a))", |_, _, _, e| e != 0),
        ("0 < n", |n, _, _, _| n > 0),
        ("n = 7 || f = False", |_, _, f, _| !f),
        ("true => 1 > 2 || f", |_, _, f, _| f),
    ];
    for (text, meaning) in cases {
        let file = acts_with(&format!("[constraint]\n{text}")).unwrap();
        for (n, m, f, e) in itertools::iproduct!(0..3, 0..3, 0..2, 0..3) {
            let expected = meaning([-3, 0, 2][n as usize], [0, 2, 3][m as usize], f == 0, e);
            assert_eq!(file.constraints[0].formula.holds(&[n, m, f, e]), expected, "{text}");
        }
    }
}

#[test]
fn acts_faults_are_named() {
    let brackets = format!("[Constraint]\n{}f", "(".repeat(100_000));
    let operators = format!("[Constraint]\n{}f{}", "(".repeat(99), " && f || f => f)".repeat(99));
    for (tail, message) in [
        ("[Constraints]", "Did you mean \"Constraint\""),
        ("k (int) : 1, x", "expected an integer"),
        ("[Constraint]\nf => f => f", "needs brackets"),
        ("[Constraint]\nff || f", "unknown factor \"ff\""),
        ("[Constraint]\ne = \"b\"", "has no level"),
        ("[Constraint]\nn = one", "are numbers"),
        ("[Constraint]\n!f = true", "write !(a = b)"),
        ("[Relation]\nR : (n, m, 3)", "from 1 to 2"),
        ("[Test Set]\nn,mm\n0,0", "unknown factor \"mm\""),
        (&brackets, "nested"),
        (&operators, "nested"),
    ] {
        let error = acts_with(tail).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn dimacs_names_every_variable() {
    let file = dimacs::read(&Source::new("m", DIMACS)).unwrap();
    let names: Vec<_> = file.factors.iter().map(|factor| factor.name.as_str()).collect();
    assert_eq!(names, ["Credit card", "B", "x3", "B #4"]);
    assert_eq!(file.constraints.iter().map(|clause| clause.line).collect::<Vec<_>>(), [5, 6]);
}

/// Splices pieces of the text, and awkward characters, into it.
fn damaged(text: String) -> impl Strategy<Value = String> {
    let edit =
        (any::<usize>(), 0..4usize, any::<usize>(), 0..12usize, r#"[-\[\]{}()<>=;:,"\\#|~@$é0-9 \n]{0,2}"#);
    prop::collection::vec(edit, 1..5).prop_map(move |edits| {
        let mut chars: Vec<char> = text.chars().collect();
        for (at, cut, from, length, noise) in edits {
            let at = at % chars.len();
            let piece: Vec<_> = chars.iter().skip(from % chars.len()).take(length).copied().collect();
            chars.splice(at..(at + cut).min(chars.len()), piece.into_iter().chain(noise.chars()));
        }
        chars.into_iter().collect()
    })
}

proptest! {
    #[test]
    fn a_damaged_file_gives_a_sound_model_or_an_error(
        pict_text in damaged(PICT.into()),
        acts_text in damaged(format!(
            "{ACTS}[Relation]\nR:(n,m,f,3)\n[Constraint]\n!f => (n+1)/m > -2 || e != \"a\"\n[Test Set]\nn,e\n*,a"
        )),
        dimacs_text in damaged(DIMACS.into()),
        lenient: bool,
    ) {
        let options = pict::Options { lenient, case_counts: lenient, ..pict::Options::default() };
        for result in [
            pict::read(&Source::new("m", &pict_text), &options),
            acts::read(&Source::new("m", &acts_text)),
            dimacs::read(&Source::new("m", &dimacs_text)),
        ] {
            match result {
                Ok(file) => {
                    let last: Vec<_> = file.factors.iter().map(|factor| factor.levels.len() as Level - 1).collect();
                    for Constraint { formula, .. } in file.constraints {
                        prop_assert_ne!(formula.holds(&last), (!formula).holds(&last));
                    }
                }
                Err(error) => prop_assert!(error.to_string().starts_with("m, line ")),
            }
        }
    }
}
