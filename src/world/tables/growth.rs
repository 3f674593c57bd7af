//! Lists with an entry for each NPC, as newcomers make them longer.

/// They start with no room to spare. Doubling one for a single birth would waste as much as the town takes.
pub fn grow<T: Clone>(list: &mut Vec<T>, length: usize, blank: T) {
    if length > list.capacity() {
        list.reserve_exact(length - list.len() + length / 8);
    }
    list.resize(length, blank);
}
