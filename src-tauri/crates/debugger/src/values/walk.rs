//! Reading a stretch of a collection in its iteration order. Every walk ends, also when the program changes the links.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::future::{BoxFuture, try_join_all};
use hotproof_jdwp::{ObjectId, Value};

use super::object::{Reader, View};
use crate::error::{Result, unless_gone};

const MAX_SLOTS_AT_ONCE: usize = 4096;
/// An empty slot costs far less to read than a node.
const SLOTS_PER_STEP: usize = 64;
const MAX_TREE_HEIGHT: usize = 128;
const MAX_RESIZES: usize = 8;

#[derive(Clone, Copy)]
pub struct Item {
    pub key: Option<Value>,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    All,
    Keys,
    Values,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Node {
    List,
    /// A node without an item is a placeholder, or has been taken.
    Queue,
    Ordered,
    SkipList,
    Hashed,
    /// Of a Hashtable.
    Legacy,
    /// With the object that stands for a null key.
    Weak(Value),
    Concurrent,
}

/// Tables that hold their contents directly, with gaps. `null` is the object that stands for null.
#[derive(Clone, Copy)]
pub enum Slots {
    Identity { null: Value },
    Enum { keys: ObjectId, null: Value },
    Salted { width: usize, last: usize, ascending: bool },
}

pub enum Store {
    Items(Vec<Item>),
    Copies(Value),
    Ring { array: ObjectId, start: usize, capacity: usize },
    Slots { table: ObjectId, slots: Slots },
    Buckets { table: Option<ObjectId>, node: Node },
    Chain { first: Option<ObjectId>, node: Node },
    Tree(Option<ObjectId>),
}

pub struct Contents {
    pub store: Store,
    /// `None` when only a walk to the end tells.
    pub size: Option<usize>,
    /// Where a sublist starts.
    pub skip: usize,
    pub part: Part,
}

pub struct Stretch {
    pub items: Vec<Item>,
    pub total: Option<usize>,
    pub has_more: bool,
    /// The walk used up its steps before it had all that was asked for.
    pub gave_up: bool,
}

impl Item {
    pub fn element(value: Value) -> Item {
        Item { key: None, value }
    }

    pub fn entry(key: Value, value: Value) -> Item {
        Item { key: Some(key), value }
    }

    fn part(self, part: Part) -> Item {
        match part {
            Part::All => self,
            Part::Keys => Item::element(self.key.unwrap_or(self.value)),
            Part::Values => Item::element(self.value),
        }
    }
}

impl Contents {
    /// Whether an element is reached only through all those before it.
    pub fn is_walked(&self) -> bool {
        !matches!(self.store, Store::Items(_) | Store::Copies(_) | Store::Ring { .. })
    }
}

impl Node {
    fn item(self, id: ObjectId, node: &View) -> Result<Option<Item>> {
        Ok(match self {
            Node::List => Some(Item::element(node.get("item")?)),
            Node::Queue => {
                // A transfer queue also has nodes for waiting takers, and marks a cancelled node as its own item.
                let is_data = !node.has("isData") || node.is_set("isData");
                let item = node.get("item")?;
                item.object().filter(|item| is_data && *item != id).map(|_| Item::element(item))
            }
            Node::SkipList | Node::Concurrent => {
                let (key, value) = (node.get("key")?, node.get("val|value")?);
                (key != Value::Null && value != Value::Null).then_some(Item::entry(key, value))
            }
            Node::Weak(null) => {
                let (key, value) = (node.get("referent")?, node.get("value")?);
                (key != Value::Null).then_some(Item::entry(unmask(key, null), value))
            }
            Node::Ordered | Node::Hashed | Node::Legacy => Some(Item::entry(node.get("key")?, node.get("value")?)),
        })
    }

    fn next(self, node: &View) -> Result<Option<ObjectId>> {
        node.link(match self {
            Node::Ordered => "after",
            // A tree bin is a header, whose nodes start at `first`.
            Node::Concurrent => "first|next",
            _ => "next",
        })
    }
}

fn unmask(value: Value, null: Value) -> Value {
    if value == null { Value::Null } else { value }
}

/// Cuts runs of slots, each of which goes up or down, into reads that grow while more is wanted.
struct Scan {
    runs: Vec<std::ops::Range<usize>>,
    ascending: bool,
    length: usize,
}

impl Scan {
    fn new(runs: impl IntoIterator<Item = std::ops::Range<usize>>, ascending: bool, wanted: usize) -> Scan {
        Scan { runs: runs.into_iter().collect(), ascending, length: wanted.max(8) }
    }

    /// The start and length of the next read.
    fn advance(&mut self) -> Option<(usize, usize)> {
        let run = self.runs.iter_mut().find(|run| run.start < run.end)?;
        self.length = (self.length * 2).min(MAX_SLOTS_AT_ONCE);
        let length = self.length.min(run.len());
        if self.ascending {
            run.start += length;
            Some((run.start - length, length))
        } else {
            run.end -= length;
            Some((run.end, length))
        }
    }
}

struct Walk<'a> {
    reader: &'a Reader<'a>,
    /// How many items are wanted, from the very first.
    wanted: usize,
    steps: AtomicUsize,
    max_steps: usize,
}

impl Reader<'_> {
    /// A step is one node, or some empty slots.
    pub async fn stretch(&self, of: &Contents, offset: usize, limit: usize, max_steps: usize) -> Result<Stretch> {
        let end = offset.saturating_add(limit);
        let count = of.size.map_or(limit + 1, |size| end.min(size).saturating_sub(offset));
        let from = of.skip + offset;
        let walk = Walk { reader: self, wanted: from + count, steps: AtomicUsize::new(0), max_steps };
        let (mut items, passed) = match of.store {
            _ if count == 0 => (Vec::new(), from),
            Store::Items(ref items) => (items.clone(), 0),
            Store::Copies(value) => (vec![Item::element(value); count], from),
            Store::Ring { array, start, capacity } => {
                let at = (start + from) % capacity.max(1);
                let straight = count.min(capacity - at);
                let session = self.session;
                let (before, after) = tokio::try_join!(
                    session.elements(array, at, straight),
                    session.elements(array, 0, count - straight)
                )?;
                (before.into_iter().chain(after).map(Item::element).collect(), from)
            }
            Store::Slots { table, slots } => (walk.slots(table, slots).await?, 0),
            Store::Buckets { table, node } => (walk.buckets(table, node).await?, 0),
            Store::Chain { first, node } => (walk.chain(first, node, walk.wanted).await?, 0),
            Store::Tree(root) => (walk.tree(root).await?, 0),
        };
        let found = passed + items.len();
        let is_short = found < walk.wanted;
        let gave_up = is_short && walk.steps.load(Ordering::Relaxed) > max_steps;
        items = items.into_iter().skip(from - passed).take(count.min(limit)).map(|item| item.part(of.part)).collect();
        let total = of.size.or((is_short && !gave_up).then_some(found));
        let has_more = gave_up || (!is_short && total.is_none_or(|total| end < total));
        Ok(Stretch { items, total, has_more, gave_up })
    }
}

impl Walk<'_> {
    fn spend(&self, steps: usize) -> bool {
        self.steps.fetch_add(steps, Ordering::Relaxed) + steps <= self.max_steps
    }

    /// `None` when the steps are used up, or the node has been unlinked and collected.
    async fn node(&self, id: ObjectId) -> Result<Option<View>> {
        if self.spend(1) { unless_gone(self.reader.open(id).await) } else { Ok(None) }
    }

    async fn chain(&self, first: Option<ObjectId>, kind: Node, wanted: usize) -> Result<Vec<Item>> {
        let Some(first) = first else { return Ok(Vec::new()) };
        let Some(node) = self.node(first).await? else { return Ok(Vec::new()) };
        self.chain_from(first, node, kind, wanted).await
    }

    async fn chain_from(&self, mut id: ObjectId, mut node: View, kind: Node, wanted: usize) -> Result<Vec<Item>> {
        let (mut items, mut seen) = (Vec::new(), HashSet::from([id]));
        loop {
            items.extend(kind.item(id, &node)?);
            let Some(next) = kind.next(&node)?.filter(|next| items.len() < wanted && seen.insert(*next)) else { break };
            let Some(view) = self.node(next).await? else { break };
            (id, node) = (next, view);
        }
        Ok(items)
    }

    async fn tree(&self, root: Option<ObjectId>) -> Result<Vec<Item>> {
        let (mut items, mut above, mut seen, mut next) = (Vec::new(), Vec::new(), HashSet::new(), root);
        while items.len() < self.wanted {
            while let Some(id) = next.filter(|id| above.len() < MAX_TREE_HEIGHT && seen.insert(*id)) {
                let Some(node) = self.node(id).await? else { return Ok(items) };
                next = node.link("left")?;
                above.push(node);
            }
            let Some(node) = above.pop() else { break };
            items.push(Item::entry(node.get("key")?, node.get("value")?));
            next = node.link("right")?;
        }
        Ok(items)
    }

    async fn buckets(&self, table: Option<ObjectId>, kind: Node) -> Result<Vec<Item>> {
        let Some(table) = table else { return Ok(Vec::new()) };
        let session = self.reader.session;
        let length = session.array_length(table).await?;
        let mut scan = Scan::new(Some(0..length), !matches!(kind, Node::Legacy | Node::Weak(_)), self.wanted);
        let mut items = Vec::new();
        while let Some((start, count)) = scan.advance() {
            if items.len() >= self.wanted || !self.spend(count / SLOTS_PER_STEP) {
                break;
            }
            let slots = session.elements(table, start, count).await?.into_iter().zip(start..);
            let mut heads: Vec<_> = slots.filter_map(|(head, index)| Some((head.object()?, index))).collect();
            if !scan.ascending {
                heads.reverse();
            }
            while !heads.is_empty() && items.len() < self.wanted {
                let missing = self.wanted - items.len();
                let batch: Vec<_> = heads.drain(..missing.min(heads.len())).collect();
                let bins = batch.into_iter().map(|(head, index)| self.bin(head, (index, length), kind, missing, 0));
                let bins = try_join_all(bins).await?;
                // Bins that were cut short would leave gaps.
                if !self.spend(0) {
                    return Ok(items);
                }
                items.extend(bins.into_iter().flatten());
            }
        }
        Ok(items)
    }

    /// While a ConcurrentHashMap grows, a bin that has moved points to the next table, where it has become two.
    fn bin(
        &self,
        head: ObjectId,
        (index, length): (usize, usize),
        kind: Node,
        wanted: usize,
        resizes: usize,
    ) -> BoxFuture<'_, Result<Vec<Item>>> {
        Box::pin(async move {
            let Some(node) = self.node(head).await? else { return Ok(Vec::new()) };
            let Some(table) = node.link("nextTable").ok().flatten().filter(|_| resizes < MAX_RESIZES) else {
                return self.chain_from(head, node, kind, wanted).await;
            };
            let half = |index| async move {
                match self.reader.session.elements(table, index, 1).await?.pop().and_then(Value::object) {
                    Some(head) => self.bin(head, (index, length * 2), kind, wanted, resizes + 1).await,
                    None => Ok(Vec::new()),
                }
            };
            let (low, high) = tokio::try_join!(half(index), half(index + length))?;
            Ok([low, high].concat())
        })
    }

    async fn slots(&self, table: ObjectId, slots: Slots) -> Result<Vec<Item>> {
        let session = self.reader.session;
        let width = match slots {
            Slots::Identity { .. } => 2,
            Slots::Enum { .. } => 1,
            Slots::Salted { width, .. } => width,
        };
        let length = session.array_length(table).await? / width;
        let mut scan = match slots {
            Slots::Salted { last, ascending: true, .. } => {
                Scan::new([last + 1..length, 0..last + 1], true, self.wanted)
            }
            Slots::Salted { last, .. } => Scan::new([0..last, last..length], false, self.wanted),
            _ => Scan::new(Some(0..length), true, self.wanted),
        };
        let mut items = Vec::new();
        while let Some((start, count)) = scan.advance() {
            if items.len() >= self.wanted || !self.spend(count / SLOTS_PER_STEP) {
                break;
            }
            let values = session.elements(table, start * width, count * width).await?;
            let keys = match slots {
                Slots::Enum { keys, .. } => session.elements(keys, start, count).await?,
                _ => Vec::new(),
            };
            let used = values.chunks_exact(width).enumerate().filter(|(_, slot)| slot[0] != Value::Null);
            let found = used.map(|(index, slot)| match slots {
                Slots::Identity { null } => Item::entry(unmask(slot[0], null), slot[1]),
                Slots::Enum { null, .. } => Item { key: keys.get(index).copied(), value: unmask(slot[0], null) },
                Slots::Salted { .. } => Item { key: (width == 2).then_some(slot[0]), value: slot[width - 1] },
            });
            if scan.ascending { items.extend(found) } else { items.extend(found.rev()) }
        }
        Ok(items)
    }
}
