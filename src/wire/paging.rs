//! Keeping replies within what a client accepts.

use prost::Message;

use crate::town::QueryError;

const LARGEST_PAGE: usize = 1000;
/// Clients refuse more than 4 MiB by default. The rest is room for what surrounds the entries.
pub const LARGEST_REPLY: usize = 4 * 1024 * 1024 - 1024;
/// An entry's tag and length.
pub const ENTRY_OVERHEAD: usize = 5;

pub fn page_size(asked: i32) -> Result<usize, QueryError> {
    match usize::try_from(asked) {
        Ok(0) => Ok(LARGEST_PAGE),
        Ok(size) => Ok(size.min(LARGEST_PAGE)),
        Err(_) => Err(QueryError::field("/page_size", "the page size is negative", "give 0 for the default")),
    }
}

pub fn bad_page_token(token: &str) -> QueryError {
    let message = format!("{} is not a page token of this request", crate::problem::quoted(token));
    QueryError::field("/page_token", message, "repeat the request with the `next_page_token` of its last reply")
}

pub fn size_in_a_list(entry: &impl Message) -> usize {
    entry.encoded_len() + ENTRY_OVERHEAD
}

/// As many entries as fit, but at least one, and the key of the first that did not.
pub fn fill<K, T: Message>(entries: impl Iterator<Item = (K, T)>, most: usize, mut room: usize) -> (Vec<T>, Option<K>) {
    let mut page = Vec::new();
    for (key, entry) in entries {
        let size = size_in_a_list(&entry);
        if page.len() == most || (size > room && !page.is_empty()) {
            return (page, Some(key));
        }
        room = room.saturating_sub(size);
        page.push(entry);
    }
    (page, None)
}
