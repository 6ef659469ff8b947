//! A function's flow graph, and the totals that follow from it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem;

use adequacy_model::{Coverage, Places, Tally};
use serde::Deserialize;

/// A node's position. The entry is 0, and every edge but a back edge leads to a higher number.
pub type NodeId = usize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    /// The running program reports when it gets here. Other nodes are inferred from the probes on
    /// either side, so no two routes may join the same two probes.
    pub probed: bool,
    /// A statement starts here, on this line.
    pub statement: Option<u32>,
    /// Where lines are the statements: the line, which counts once however many nodes have it.
    pub line: Option<u32>,
    /// This is one outcome of a branch.
    pub outcome: bool,
    /// Something is evaluated here. A block with no such node is empty.
    pub code: bool,
    pub exit: bool,
    /// An exception can lead here, and then a path starts.
    pub handler: bool,
    /// The node that this repeats, as in a copy of a `finally` block. The two count as one block
    /// or outcome.
    pub copy_of: Option<NodeId>,
}

#[derive(Clone, Debug)]
struct Vertex {
    node: Node,
    reachable: bool,
    ways_in: usize,
    next: Vec<NodeId>,
}

#[derive(Clone, Debug)]
pub struct FlowGraph(Vec<Vertex>);

impl Default for FlowGraph {
    /// A graph with only its entry, which is probed.
    fn default() -> Self {
        let node = Node { probed: true, ..Node::default() };
        Self(vec![Vertex { node, reachable: true, ways_in: 0, next: Vec::new() }])
    }
}

impl FlowGraph {
    pub const ENTRY: NodeId = 0;

    /// A graph of these nodes, each with those that follow it.
    pub fn new(nodes: impl IntoIterator<Item = (Node, Vec<NodeId>)>) -> Self {
        let vertex = |(node, next)| Vertex { node, reachable: false, ways_in: 0, next };
        let mut vertices: Vec<_> = nodes.into_iter().map(vertex).collect();
        let is_start = |&id: &NodeId| id == Self::ENTRY || vertices[id].node.handler;
        let mut pending: Vec<_> = (0..vertices.len()).filter(is_start).collect();
        while let Some(id) = pending.pop() {
            vertices[id].ways_in += 1;
            if !mem::replace(&mut vertices[id].reachable, true) {
                pending.extend(&vertices[id].next);
            }
        }
        Self(vertices)
    }

    /// Adds a node that follows each of `from`. With none of those, it is in no total.
    pub fn add(&mut self, from: &[NodeId], node: Node) -> NodeId {
        let id = self.0.len();
        self.0.push(Vertex { node, reachable: !from.is_empty(), ways_in: 0, next: Vec::new() });
        self.link(from, id);
        id
    }

    /// Adds edges. One to the same node or an earlier one is a back edge.
    pub fn link(&mut self, from: &[NodeId], to: NodeId) {
        self.0[to].ways_in += from.len();
        for &from in from {
            self.0[from].next.push(to);
        }
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.0[id].node
    }

    pub(crate) fn node(&self, id: NodeId) -> Option<&Node> {
        self.0.get(id).filter(|vertex| vertex.reachable).map(|vertex| &vertex.node)
    }

    fn reachable(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Vertex)> {
        self.0.iter().enumerate().filter(|(_, vertex)| vertex.reachable)
    }

    /// The unprobed nodes on the way from one probe to the next, if there is such a way.
    pub(crate) fn route(&self, from: NodeId, to: NodeId) -> Option<Vec<NodeId>> {
        let mut trail = Vec::new();
        let mut pending = vec![(from, 0)];
        while let Some((id, depth)) = pending.pop() {
            trail.truncate(depth);
            trail.push(id);
            let next = &self.0[id].next;
            if next.contains(&to) {
                return Some(trail.split_off(1));
            }
            let unprobed = next.iter().filter(|&&next| next > id && !self.0[next].node.probed);
            pending.extend(unprobed.map(|&next| (next, depth + 1)));
        }
        None
    }

    /// The four tallies, given the nodes that were passed and how many paths were completed.
    pub(crate) fn coverage(&self, passed: &HashSet<NodeId>, paths: usize) -> Coverage {
        let originals = self.originals(passed);
        let passed_anywhere: HashSet<_> = passed.union(&originals).collect();
        let tally = |counts: fn(&Node) -> bool| {
            let counted = self
                .reachable()
                .filter(|(_, Vertex { node, .. })| counts(node) && node.copy_of.is_none());
            counted.map(|(id, _)| one(passed_anywhere.contains(&id))).sum::<Tally>()
        };
        Coverage {
            statement: tally(|node| node.statement.is_some())
                + self.lines(passed).into_values().map(one).sum(),
            block: self.blocks(passed, &originals),
            branch: tally(|node| node.outcome),
            path: Tally { covered: paths as u64, total: self.paths() },
        }
    }

    fn originals(&self, passed: &HashSet<NodeId>) -> HashSet<NodeId> {
        passed.iter().filter_map(|&id| self.0[id].node.copy_of).collect()
    }

    /// What comes before any statement is placed on the line `first`.
    pub(crate) fn places(&self, passed: &HashSet<NodeId>, first: u32) -> Places {
        let (mut places, originals) = (Places::default(), self.originals(passed));
        let mut inherited = vec![None; self.0.len()];
        for (id, Vertex { node, next, .. }) in self.reachable() {
            let (own, is_passed) = (node.statement.or(node.line), passed.contains(&id));
            places.statements.extend(own.map(|line| (line, is_passed)));
            if node.outcome && node.copy_of.is_none() {
                places
                    .outcomes
                    .push((inherited[id].unwrap_or(first), is_passed || originals.contains(&id)));
            }
            for &next in next {
                inherited[next] = inherited[next].or(own).or(inherited[id]);
            }
        }
        places
    }

    /// Each line, and whether it was covered.
    pub(crate) fn lines(&self, passed: &HashSet<NodeId>) -> BTreeMap<u32, bool> {
        let mut lines = BTreeMap::new();
        for (id, vertex) in self.reachable() {
            if let Some(line) = vertex.node.line {
                *lines.entry(line).or_default() |= passed.contains(&id);
            }
        }
        lines
    }

    /// A block is also covered when its first code is one of `originals`, whose copies were passed.
    fn blocks(&self, passed: &HashSet<NodeId>, originals: &HashSet<NodeId>) -> Tally {
        let mut leader: Vec<NodeId> = (0..self.0.len()).collect();
        let (mut first_code, mut started) = (HashMap::new(), HashSet::new());
        let mut passed = passed.clone();
        for (id, vertex) in self.reachable() {
            if let [next] = vertex.next[..]
                && next > id
            {
                if self.0[next].ways_in == 1 {
                    leader[next] = leader[id];
                }
                // Where there is no code, nothing can stop control on its way to the next probe.
                if !vertex.node.code && passed.contains(&id) {
                    passed.insert(next);
                }
            }
            if vertex.node.code && vertex.node.copy_of.is_none() {
                first_code.entry(leader[id]).or_insert(id);
            }
            started.extend(passed.contains(&id).then_some(leader[id]));
        }
        let covered = |(block, first)| started.contains(block) || originals.contains(first);
        first_code.iter().map(covered).map(one).sum()
    }

    /// Acyclic paths, from the entry, each handler and each head that a back edge reaches.
    fn paths(&self) -> f64 {
        let mut onward = vec![0.0; self.0.len()];
        let mut starts = BTreeSet::from([Self::ENTRY]);
        for (id, vertex) in self.reachable().rev() {
            let mut paths = f64::from(vertex.node.exit);
            for &next in &vertex.next {
                paths += if next > id { onward[next] } else { 1.0 };
                starts.extend((next <= id).then_some(next));
            }
            onward[id] = paths;
            starts.extend(vertex.node.handler.then_some(id));
        }
        starts.iter().map(|&start| onward[start]).sum::<f64>().min(f64::MAX)
    }
}

pub(crate) fn one(covered: bool) -> Tally {
    Tally { covered: covered.into(), total: 1.0 }
}
