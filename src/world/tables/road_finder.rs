//! The nearest road to a point of the map. Its index is built when it is first needed, and changes no answer.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use crate::content::defs::Point;
use crate::content::{Ends, LocationId, Roads};

/// One straight piece of a road. A location counts as a road from itself to itself.
type Piece = GeomWithData<Line<[f64; 2]>, Ends>;

#[derive(Default)]
pub struct RoadFinder {
    /// A piece that an edit has moved or removed stays, and is passed over.
    tree: Option<RTree<Piece>>,
    has_links: bool,
    added_since_it_was_built: usize,
}

fn pieces(roads: Roads, ends @ (from, to): Ends) -> Vec<Piece> {
    let course = match roads.leg(ends) {
        _ if from == to => roads.position(from).into_iter().flat_map(|it| [it, it]).collect(),
        Some(_) => roads.course(ends),
        None => Vec::new(),
    };
    course.array_windows().map(|[a, b]| Piece::new(Line::new([a.x, a.y], [b.x, b.y]), ends)).collect()
}

impl RoadFinder {
    pub fn note(&mut self, roads: Roads, ends: Ends) {
        let Some(tree) = &mut self.tree else { return };
        for piece in pieces(roads, ends).into_iter().filter(|_| self.has_links == (ends.0 != ends.1)) {
            tree.insert(piece);
            self.added_since_it_was_built += 1;
        }
        if self.added_since_it_was_built > tree.size() / 2 + 100 {
            *self = Self::default();
        }
    }

    /// Of those that will do; of equal ones, the first. In a town without links it is a location.
    pub fn nearest(
        &mut self,
        roads: Roads,
        locations: impl Iterator<Item = LocationId>,
        point: Point,
        will_do: impl Fn(Ends) -> bool,
    ) -> Option<Ends> {
        if self.has_links != roads.has_links() {
            *self = Self { has_links: roads.has_links(), ..Self::default() };
        }
        let tree = self.tree.get_or_insert_with(|| {
            let all = roads.all_legs().chain(locations.take_while(|_| !roads.has_links()).map(|it| (it, it)));
            RTree::bulk_load(all.flat_map(|ends| pieces(roads, ends)).collect())
        });
        let mut best: Option<(f64, Ends)> = None;
        for (piece, distance) in tree.nearest_neighbor_iter_with_distance_2([point.x, point.y]) {
            // The two ways of one road differ by rounding.
            if best.is_some_and(|(least, _)| distance > least * 1.000_001 + 1e-9) {
                break;
            } else if will_do(piece.data) && pieces(roads, piece.data).contains(piece) {
                best = Some(best.map_or((distance, piece.data), |(least, ends)| (least, ends.min(piece.data))));
            }
        }
        best.map(|(_, ends)| ends)
    }
}
