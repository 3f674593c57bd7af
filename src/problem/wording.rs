//! Putting users' names into sentences, and guessing which one they meant.

const LONGEST_QUOTE: usize = 80;
const LONGEST_LIST: usize = 12;

/// The text in backticks, shortened, and with nothing that a terminal would act on.
pub fn quoted(text: &str) -> String {
    let mut shown = String::from('`');
    for (count, letter) in text.chars().enumerate() {
        if count == LONGEST_QUOTE {
            shown.push_str("...");
            break;
        }
        if letter.is_control() {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown + "`"
}

/// The names quoted and joined with commas.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(quoted).collect::<Vec<_>>().join(", ")
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The known name that `name` is probably a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest(name, known).filter(|&(_, is_slip)| is_slip).map(|(best, _)| best)
}

/// A hint for a name that is not among `known`; none if nothing is known.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut known = known.into_iter();
    let first: Vec<&str> = known.by_ref().take(LONGEST_LIST + 1).collect();
    Some(match closest(name, first.iter().copied().chain(known))? {
        (best, true) => format!("did you mean {}?", quoted(best)),
        _ if first.len() <= LONGEST_LIST => format!("use one of {}", listed(first)),
        (best, false) => format!("the nearest is {}", quoted(best)),
    })
}

/// The most similar name, and whether it is similar enough to be the one that was meant.
fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, bool)> {
    let name = folded(name);
    let measured = known.into_iter().enumerate().map(|(index, other)| {
        let alike = folded(other);
        let edits = strsim::osa_distance(&name, &alike);
        (!is_slip(&name, &alike, edits), edits, index, other)
    });
    measured.min().map(|(is_far, .., best)| (best, !is_far))
}

fn is_slip(one: &str, other: &str, edits: usize) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let is_abbreviation = short.chars().count() >= 3 && (long.starts_with(short) || long.ends_with(short));
    is_abbreviation || edits <= (long.chars().count() / 3).max(1)
}

fn folded(name: &str) -> String {
    name.chars().take(LONGEST_QUOTE).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_get_the_name_that_was_meant() {
        let known = ["home", "shop", "inn", "mon", "interaction_tag"];
        for (slip, meant) in [("shpo", "shop"), ("HOME", "home"), ("monday", "mon"), ("tag", "interaction_tag")] {
            assert_eq!(nearest(slip, known), Some(meant));
        }
        assert_eq!(nearest("castle", known), None);
    }

    #[test]
    fn a_name_like_no_other_gets_the_choices() {
        assert_eq!(suggest("castle", ["home", "inn"]).unwrap(), "use one of `home`, `inn`");
        assert_eq!(suggest("castle", []), None);
    }

    #[test]
    fn quotes_are_short_and_inert() {
        assert_eq!(quoted("a\u{1b}[2J\n"), "`a\\u{1b}[2J\\n`");
        assert_eq!(quoted(&"é".repeat(500)), format!("`{}...`", "é".repeat(80)));
    }
}
