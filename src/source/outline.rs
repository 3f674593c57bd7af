//! Where the sections of a JSON content file are, and their entities, without building a tree of it.
//!
//! A tree takes ten times the memory of its text, so a large file is read one entity at a time.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::Source;

/// One key of the top-level object.
pub struct Member {
    pub key: String,
    pub value: Range<usize>,
    /// None unless the value is a list.
    pub entries: Option<Vec<Range<usize>>>,
}

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Source {
    /// None unless the text is one object whose keys differ. Only the brackets of a value are looked at.
    pub fn outline(&self) -> Option<Vec<Member>> {
        let mut tokens = Tokens(Scanner::new(&self.text, &STRICT));
        let (mut members, mut keys) = (Vec::new(), std::collections::HashSet::new());
        (tokens.next()? == Token::OpenBrace).then_some(())?;
        tokens.each_until(&Token::CloseBrace, |tokens, key| {
            let Token::String(key) = key else { return None };
            (tokens.next()? == Token::Colon && keys.insert(key.clone())).then_some(())?;
            let (first, start, mut entries) = (tokens.next()?, tokens.0.token_start(), Vec::new());
            let is_a_list = first == Token::OpenBracket;
            if is_a_list {
                tokens
                    .each_until(&Token::CloseBracket, |tokens, first| tokens.value(first).map(|it| entries.push(it)))?;
            } else {
                tokens.value(first)?;
            }
            let value = start..tokens.0.token_end();
            members.push(Member { key: key.into_owned(), value, entries: is_a_list.then_some(entries) });
            Some(())
        })?;
        tokens.is_at_the_end().then_some(members)
    }
}

struct Tokens<'a>(Scanner<'a>);

impl<'a> Tokens<'a> {
    fn next_or_end(&mut self) -> Option<Option<Token<'a>>> {
        loop {
            match self.0.scan().ok()? {
                Some(Token::CommentLine(_) | Token::CommentBlock(_)) => {}
                token => return Some(token),
            }
        }
    }

    fn next(&mut self) -> Option<Token<'a>> {
        self.next_or_end()?
    }

    fn is_at_the_end(&mut self) -> bool {
        self.next_or_end() == Some(None)
    }

    /// Reads the entries of a list or object, each from its first token on.
    fn each_until(&mut self, end: &Token, mut read: impl FnMut(&mut Self, Token<'a>) -> Option<()>) -> Option<()> {
        loop {
            match self.next()? {
                token if token == *end => return Some(()),
                first => read(self, first)?,
            }
            match self.next()? {
                Token::Comma => {}
                token => return (token == *end).then_some(()),
            }
        }
    }

    /// The span of the value that starts with this token.
    fn value(&mut self, first: Token) -> Option<Range<usize>> {
        let start = self.0.token_start();
        let mut depth = match first {
            Token::OpenBrace | Token::OpenBracket => 1_usize,
            Token::CloseBrace | Token::CloseBracket => return None,
            _ => 0,
        };
        while depth > 0 {
            // Each token is looked at where it lies, since moving it takes longer than scanning it.
            match &self.0.scan() {
                Ok(Some(Token::OpenBrace | Token::OpenBracket)) => depth += 1,
                Ok(Some(Token::CloseBrace | Token::CloseBracket)) => depth -= 1,
                Ok(Some(_)) => {}
                Ok(None) | Err(_) => return None,
            }
        }
        Some(start..self.0.token_end())
    }
}
