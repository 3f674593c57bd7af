//! Where the statements of an SQL script begin and end.

use std::ops::Range;

/// Each statement from its first word through its semicolon. Comments and empty statements are left out.
pub fn statements(script: &str) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    let mut start = None;
    let mut offset = 0;
    while let Some(letter) = script[offset..].chars().next() {
        let rest = &script[offset..];
        let through = |opener: &str, closer: &str| {
            rest[opener.len()..].find(closer).map_or(rest.len(), |found| opener.len() + found + closer.len())
        };
        let (length, is_blank) = match letter {
            '-' if rest.starts_with("--") => (through("--", "\n"), true),
            // SQLite lets an unclosed comment swallow the rest of a script. Here it counts as a statement.
            '/' if rest.starts_with("/*") => (through("/*", "*/"), rest[2..].contains("*/")),
            // A doubled quote reads as two strings side by side, which ends in the same place.
            '\'' | '"' | '`' => (through(&rest[..1], &rest[..1]), false),
            '[' => (through("[", "]"), false),
            _ => (letter.len_utf8(), letter.is_whitespace() || letter == ';'),
        };
        if !is_blank {
            start.get_or_insert(offset);
        }
        offset += length;
        if letter == ';' {
            statements.extend(start.take().map(|start| start..offset));
        }
    }
    statements.extend(start.map(|start| start..script.len()));
    statements
}

pub fn first_word(statement: &str) -> &str {
    statement.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(script: &str) -> Vec<&str> {
        statements(script).into_iter().map(|span| &script[span]).collect()
    }

    #[test]
    fn only_a_bare_semicolon_ends_a_statement() {
        let script = "-- a; b\nSELECT 'it''s; so', \"a;b\", [c;d], `e;f` /* ; */ ;;\n /* é */ SELECT 1 - -2";
        assert_eq!(split(script), ["SELECT 'it''s; so', \"a;b\", [c;d], `e;f` /* ; */ ;", "SELECT 1 - -2"]);
    }

    #[test]
    fn what_is_left_open_is_kept_so_that_it_gets_an_error() {
        assert_eq!(split("SELECT 'a; SELECT 2;"), ["SELECT 'a; SELECT 2;"]);
        assert_eq!(split("SELECT 1; /*/ SELECT 2;"), ["SELECT 1;", "/*/ SELECT 2;"]);
        assert_eq!(split(" -- nothing"), [""; 0]);
    }
}
