//! Who can reach whom.

use petgraph::graph::DiGraph;

/// The groups of nodes that can all reach each other, each in ascending order.
pub fn strong_components(edges: impl IntoIterator<Item = (u32, u32)>) -> Vec<Vec<u32>> {
    let graph = DiGraph::<(), ()>::from_edges(edges);
    // Kosaraju's is the one that does not recurse, so a long road cannot overflow the stack.
    let sorted = petgraph::algo::kosaraju_scc(&graph).into_iter().map(|nodes| {
        let mut members: Vec<u32> = nodes.into_iter().map(|node| node.index() as u32).collect();
        members.sort_unstable();
        members
    });
    sorted.collect()
}
