//! Why bytes cannot be loaded.

/// In words that follow "the save".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("does not hold a world")]
    Senseless,
    #[error("has {count} {things}, and a world may have {most}")]
    TooMany { things: &'static str, count: usize, most: usize },
    #[error("takes more memory than there is room for")]
    NoRoom,
}

/// Whether so many more bytes of memory may be taken. A few bytes of a save may stand for a great deal.
pub type HasRoom<'a> = &'a dyn Fn(u64) -> bool;

pub fn require(is_sound: bool) -> Result<(), Unreadable> {
    is_sound.then_some(()).ok_or(Unreadable::Senseless)
}
