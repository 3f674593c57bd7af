//! Chains that lead back to themselves.

use crate::content::{ChainId, Content, strong_components};
use crate::problem::{At, Code, Problem, listed, quoted};

pub fn cycles(content: &Content, problems: &mut Vec<Problem>) {
    let chains = &content.chains;
    let successors = |chain: ChainId| chains[chain].leads_to().filter_map(|name| chains.names.find(name));
    let edges = chains.iter().flat_map(|(from, _)| successors(from).map(move |to| (from.0, to.0)));
    let mut loops = strong_components(edges);
    loops.retain(|members| members.len() > 1 || successors(ChainId(members[0])).any(|next| next.0 == members[0]));
    for members in loops {
        let first = &chains[ChainId(members[0])];
        let mut message = format!("chain {} leads back to itself", quoted(&first.id));
        if members.len() > 1 {
            let others = members[1..].iter().take(8).map(|&member| chains[ChainId(member)].id.as_str());
            message += &format!(" through {}", listed(others));
        }
        let hint = "end the `otherwise`, `finally`, `near` and `far` steps in a chain that has none; a block's chain repeats anyway";
        problems.push(Problem::new(Code::ChainCycle, At::Text("/chains").index(members[0] as usize), message, hint));
    }
}
