//! Travel between locations.

mod cache;
mod departure;
mod gates;
mod path;
mod search;
mod traveller;
mod ways;

pub use cache::RouteCache;
pub use path::{Path, Route, RouteWait};
pub use traveller::Traveller;
