//! Markdown as GitHub reads it, in which designers' text stays text.

pub fn text(plain: &str) -> String {
    let letters: Vec<char> = plain.chars().collect();
    let is_in_a_word = |index: usize| letters.get(index).is_some_and(|letter| letter.is_alphanumeric());
    let mut escaped = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        match letter {
            '_' if is_in_a_word(index.wrapping_sub(1)) && is_in_a_word(index + 1) => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => escaped.extend(['\\', letter]),
            // An empty comment keeps `@home` from calling a user, and `#1` from naming an issue.
            '@' | '#' => escaped += &format!("\\{letter}<!-- -->"),
            _ if letter.is_control() => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// For a table's cell. The names that a message has in backticks become code, in which only `|` means anything.
pub fn message(plain: &str) -> String {
    let parts: Vec<&str> = plain.split('`').collect();
    if parts.len().is_multiple_of(2) || plain.contains("``") || plain.contains(char::is_control) {
        return text(plain);
    }
    let part = |(index, part): (usize, &&str)| {
        if index % 2 == 0 { text(part) } else { format!("`{}`", part.replace('|', "\\|")) }
    };
    parts.iter().enumerate().map(part).collect()
}

pub fn heading_row(headings: &[&str]) -> String {
    row(headings) + &format!("|{}\n", " --- |".repeat(headings.len()))
}

pub fn row(cells: &[impl AsRef<str>]) -> String {
    format!("|{}\n", cells.iter().map(|cell| format!(" {} |", text(cell.as_ref()))).collect::<String>())
}
