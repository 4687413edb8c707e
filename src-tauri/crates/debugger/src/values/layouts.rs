//! Where the JDK's collections keep their contents, from Java 8 on.

use hotproof_jdwp::{ObjectId, Value};

use super::object::{Object, Reader, View, integer, unexpected};
use super::walk::{Contents, Item, Node, Part, Slots, Store};
use crate::error::Result;

const MAX_WRAPPERS: usize = 32;
const MAX_ENUM_CONSTANTS: usize = 1 << 14;
const MAX_HEAD_LAG: usize = 64;

/// Names are those of fields, with `|` between the names that different JDKs use.
#[derive(Clone, Copy)]
enum Layout {
    /// Shows a part of what another collection holds.
    Over(&'static str, Part),
    Sublist(&'static str),
    Stored(Storage),
}

#[derive(Clone, Copy)]
enum Storage {
    Empty,
    One(&'static str),
    OneOrTwo,
    OneEntry(&'static str, &'static str),
    Copies,
    WholeArray(&'static str),
    ArrayAndSize(&'static str, &'static str),
    ArrayDeque,
    ArrayBlockingQueue,
    /// Its first node, its size if it keeps one, and the kind of node.
    Linked(&'static str, Option<&'static str>, Node),
    LinkedBlockingQueue,
    ConcurrentDeque,
    SkipList,
    Tree,
    HashMap,
    Hashtable,
    WeakHashMap,
    ConcurrentHashMap,
    IdentityHashMap,
    EnumMap,
    EnumSet,
    /// Its table, and how many slots an element takes.
    Salted(&'static str, usize),
}

fn layout(class: &str) -> Option<Layout> {
    use {Layout::*, Part::*, Storage::*};
    let name = class.strip_prefix("java.util.")?;
    let name = name.strip_prefix("concurrent.").unwrap_or(name);
    let (outer, inner) = name.split_once('$').unwrap_or((name, ""));
    let is_map = matches!(
        outer,
        "HashMap" | "LinkedHashMap" | "TreeMap" | "Hashtable" | "IdentityHashMap" | "WeakHashMap" | "EnumMap"
    ) || outer == "ConcurrentSkipListMap";
    Some(match (outer, inner) {
        ("ArrayList", "") => Stored(ArrayAndSize("elementData", "size")),
        ("Vector", "") => Stored(ArrayAndSize("elementData", "elementCount")),
        ("PriorityQueue" | "PriorityBlockingQueue", "") | ("ScheduledThreadPoolExecutor", "DelayedWorkQueue") => {
            Stored(ArrayAndSize("queue", "size"))
        }
        ("Arrays", "ArrayList") => Stored(WholeArray("a")),
        ("CopyOnWriteArrayList" | "atomic.AtomicIntegerArray" | "atomic.AtomicLongArray", "")
        | ("atomic.AtomicReferenceArray", "") => Stored(WholeArray("array")),
        ("ArrayDeque", "") => Stored(ArrayDeque),
        ("ArrayBlockingQueue", "") => Stored(ArrayBlockingQueue),
        ("LinkedList", "") => Stored(Linked("first", Some("size"), Node::List)),
        ("LinkedBlockingDeque", "") => Stored(Linked("first", Some("count"), Node::Queue)),
        ("ConcurrentLinkedQueue" | "LinkedTransferQueue", "") => Stored(Linked("head", None, Node::Queue)),
        ("LinkedBlockingQueue", "") => Stored(LinkedBlockingQueue),
        ("ConcurrentLinkedDeque", "") => Stored(ConcurrentDeque),
        ("LinkedHashMap", "") => Stored(Linked("head", Some("size"), Node::Ordered)),
        ("HashMap", "") => Stored(HashMap),
        ("Hashtable", "") => Stored(Hashtable),
        ("WeakHashMap", "") => Stored(WeakHashMap),
        ("ConcurrentHashMap", "") => Stored(ConcurrentHashMap),
        ("IdentityHashMap", "") => Stored(IdentityHashMap),
        ("TreeMap", "") => Stored(Tree),
        ("ConcurrentSkipListMap", "") => Stored(SkipList),
        ("EnumMap", "") => Stored(EnumMap),
        ("RegularEnumSet" | "JumboEnumSet", "") => Stored(EnumSet),
        ("SynchronousQueue", "") | ("Collections", "EmptyList" | "EmptySet" | "EmptyMap") => Stored(Empty),
        ("Collections", "SingletonList" | "SingletonSet") => Stored(One("element")),
        ("Collections", "SingletonMap") => Stored(OneEntry("k", "v")),
        ("Collections", "CopiesList") => Stored(Copies),
        ("ImmutableCollections", "List12" | "Set12") => Stored(OneOrTwo),
        ("ImmutableCollections", "ListN") => Stored(WholeArray("elements")),
        ("ImmutableCollections", "SetN") => Stored(Salted("elements", 1)),
        ("ImmutableCollections", "Map1") => Stored(OneEntry("k0", "v0")),
        ("ImmutableCollections", "MapN") => Stored(Salted("table", 2)),

        ("ArrayList" | "AbstractList" | "ImmutableCollections", "SubList") => Sublist("root|this$0"),
        ("SubList", "") | ("CopyOnWriteArrayList", "COWSubList") => Sublist("l|this$0"),

        ("Collections", "UnmodifiableCollection" | "SynchronizedCollection" | "CheckedCollection") => Over("c", All),
        ("Collections", "UnmodifiableMap" | "SynchronizedMap" | "CheckedMap") => Over("m", All),
        ("Collections", "CheckedMap$CheckedEntrySet") => Over("s", All),
        ("Collections", "AsLIFOQueue") | ("DelayQueue", "") => Over("q", All),
        ("CopyOnWriteArraySet", "") => Over("al", All),
        ("Properties", "EntrySet") => Over("entrySet", All),
        ("Collections", "SetFromMap") | ("TreeSet" | "ConcurrentSkipListSet", "") => Over("m", Keys),
        ("HashSet", "") | ("ConcurrentHashMap", "KeySetView") => Over("map", Keys),
        ("ConcurrentHashMap", "ValuesView") => Over("map", Values),
        ("ConcurrentHashMap", "EntrySetView") => Over("map", All),
        ("AbstractMap", "1") => Over("this$0", Keys),
        ("AbstractMap", "2") => Over("this$0", Values),
        ("ImmutableCollections", "MapN$1") => Over("this$0", All),
        (_, "KeySet" | "LinkedKeySet") if is_map => Over("m|this$0", Keys),
        (_, "Values" | "LinkedValues" | "ValueCollection") if is_map => Over("m|this$0", Values),
        (_, "EntrySet" | "LinkedEntrySet") if is_map => Over("m|this$0", All),
        _ => return None,
    })
}

impl Reader<'_> {
    /// `None` for an object that is no array or known collection, or is a view of one that is not known.
    pub async fn contents(&self, object: &Object) -> Result<Option<Contents>> {
        if object.is_array() {
            let (store, size) = self.whole_array(object.id).await?;
            return Ok(Some(Contents { store, size, skip: 0, part: Part::All }));
        }
        let (mut part, mut skip, mut window) = (Part::All, 0, None);
        let mut inner = None;
        for _ in 0..MAX_WRAPPERS {
            let current = inner.as_ref().unwrap_or(object);
            let Some((level, layout)) = current.nearest(layout) else { return Ok(None) };
            let view = self.view(current, level).await?;
            let next = match layout {
                Layout::Over(..) if view.is_set("reversed") => return Ok(None),
                Layout::Over(field, shown) => {
                    part = if shown == Part::All { part } else { shown };
                    view.object(field)?
                }
                Layout::Sublist(field) => {
                    skip += view.count("offset")?;
                    window = window.or(Some(view.count("size")?));
                    view.object(field)?
                }
                Layout::Stored(storage) => match self.map_of_properties(current, storage).await? {
                    Some(map) => map,
                    None => {
                        let (store, size) = self.store(storage, &view).await?;
                        if window.zip(size).is_some_and(|(window, size)| skip + window > size) {
                            return Ok(None);
                        }
                        return Ok(Some(Contents { store, size: window.or(size), skip, part }));
                    }
                },
            };
            inner = Some(self.object(next).await?);
        }
        Ok(None)
    }

    /// From Java 9 on, `Properties` leaves the table that it inherits unused.
    async fn map_of_properties(&self, object: &Object, storage: Storage) -> Result<Option<ObjectId>> {
        match (storage, object.nearest(|class| (class == "java.util.Properties").then_some(()))) {
            (Storage::Hashtable, Some((level, ()))) => Ok(self.view(object, level).await?.link("map").ok().flatten()),
            _ => Ok(None),
        }
    }

    async fn whole_array(&self, array: ObjectId) -> Result<(Store, Option<usize>)> {
        let capacity = self.length(array).await?;
        Ok((Store::Ring { array, start: 0, capacity }, Some(capacity)))
    }

    async fn ring(&self, array: ObjectId, start: usize, size: usize) -> Result<(Store, Option<usize>)> {
        let capacity = self.session.array_length(array).await?;
        Ok((Store::Ring { array, start, capacity }, Some(size.min(capacity))))
    }

    async fn store(&self, storage: Storage, view: &View) -> Result<(Store, Option<usize>)> {
        let buckets = |node| Ok::<_, crate::DebuggerError>(Store::Buckets { table: view.link("table")?, node });
        Ok(match storage {
            Storage::Empty => in_hand(Vec::new()),
            Storage::One(field) => in_hand(vec![Item::element(view.get(field)?)]),
            Storage::OneOrTwo => in_hand(self.one_or_two(view).await?.into_iter().map(Item::element).collect()),
            Storage::OneEntry(key, value) => in_hand(vec![Item::entry(view.get(key)?, view.get(value)?)]),
            Storage::Copies => (Store::Copies(view.get("element")?), Some(view.count("n")?)),
            Storage::WholeArray(field) => self.whole_array(view.object(field)?).await?,
            Storage::ArrayAndSize(array, size) => self.ring(view.object(array)?, 0, view.count(size)?).await?,
            Storage::ArrayBlockingQueue => {
                self.ring(view.object("items")?, view.count("takeIndex")?, view.count("count")?).await?
            }
            Storage::ArrayDeque => {
                let (array, start) = (view.object("elements")?, view.count("head")?);
                let capacity = self.session.array_length(array).await?;
                let size = (view.number("tail")? - start as i64).rem_euclid(capacity.max(1) as i64);
                (Store::Ring { array, start, capacity }, Some(size as usize))
            }
            Storage::Linked(first, size, node) => {
                (Store::Chain { first: view.link(first)?, node }, size.map(|size| view.count(size)).transpose()?)
            }
            Storage::LinkedBlockingQueue => {
                let size = self.follow(view, "count").await?.count("value")?;
                (Store::Chain { first: view.link("head")?, node: Node::Queue }, Some(size))
            }
            Storage::ConcurrentDeque => {
                (Store::Chain { first: Some(self.rewind(view.object("head")?).await?), node: Node::Queue }, None)
            }
            Storage::SkipList => self.skip_list(view).await?,
            Storage::Tree => (Store::Tree(view.link("root")?), Some(view.count("size")?)),
            Storage::HashMap => (buckets(Node::Hashed)?, Some(view.count("size")?)),
            Storage::Hashtable => (buckets(Node::Legacy)?, Some(view.count("count")?)),
            // Its own count includes entries whose keys have been collected.
            Storage::WeakHashMap => (buckets(Node::Weak(self.constant(&view.class, "NULL_KEY").await?))?, None),
            Storage::ConcurrentHashMap => {
                let size = self.striped(view, "baseCount", "counterCells").await?;
                (buckets(Node::Concurrent)?, Some(size.max(0) as usize))
            }
            Storage::IdentityHashMap => {
                let slots = Slots::Identity { null: self.constant(&view.class, "NULL_KEY").await? };
                (Store::Slots { table: view.object("table")?, slots }, Some(view.count("size")?))
            }
            Storage::EnumMap => {
                let slots =
                    Slots::Enum { keys: view.object("keyUniverse")?, null: self.constant(&view.class, "NULL").await? };
                (Store::Slots { table: view.object("vals")?, slots }, Some(view.count("size")?))
            }
            Storage::EnumSet => in_hand(self.enum_set(view).await?),
            Storage::Salted(table, width) => {
                let table = view.object(table)?;
                let (last, ascending) = self.salt(self.session.array_length(table).await? / width).await?;
                (Store::Slots { table, slots: Slots::Salted { width, last, ascending } }, Some(view.count("size")?))
            }
        })
    }

    /// `Set.of` and `Map.of` iterate from a slot, and in a direction, that each run of the JVM picks at random.
    /// Gives the slot that comes last, and whether the direction is up.
    async fn salt(&self, slots: usize) -> Result<(usize, bool)> {
        let class = self.immutables().await?;
        let name = if class.field("SALT32L").is_some() { "SALT32L" } else { "SALT" };
        let salt = integer(self.constant(class, name).await?).ok_or_else(|| unexpected(name))?;
        if name == "SALT" {
            return Ok((salt.rem_euclid(slots.max(1) as i64) as usize, salt >= 0));
        }
        let ascending = self.constant(class, "REVERSE").await? == Value::Boolean(true);
        Ok((((salt as u64).wrapping_mul(slots as u64) >> 32) as usize, ascending))
    }

    async fn one_or_two(&self, view: &View) -> Result<Vec<Value>> {
        let (first, second) = (view.get("e0")?, view.get("e1")?);
        let Some(id) = second.object() else { return Ok(vec![first]) };
        if self.session.class_of(id).await?.name == "java.lang.Object" {
            let class = self.immutables().await?;
            if class.field("EMPTY").is_some() && self.constant(class, "EMPTY").await? == second {
                return Ok(vec![first]);
            }
        }
        let is_swapped = view.class.name.ends_with("Set12") && self.salt(2).await?.1;
        Ok(if is_swapped { vec![second, first] } else { vec![first, second] })
    }

    async fn enum_set(&self, view: &View) -> Result<Vec<Item>> {
        let words = match view.get("elements")? {
            Value::Object(_, array) => self.first(array, MAX_ENUM_CONSTANTS / 64).await?,
            word => vec![word],
        };
        let is_member =
            |at: usize| matches!(words.get(at / 64), Some(Value::Long(word)) if (word >> (at % 64)) & 1 == 1);
        let constants = self.first(view.object("universe")?, MAX_ENUM_CONSTANTS).await?.into_iter().enumerate();
        Ok(constants.filter(|(at, _)| is_member(*at)).map(|(_, constant)| Item::element(constant)).collect())
    }

    /// Java 8 keeps no count, and later versions make their head and their count at the first insertion.
    async fn skip_list(&self, view: &View) -> Result<(Store, Option<usize>)> {
        let Some(head) = view.link("head")? else { return Ok(in_hand(Vec::new())) };
        let size = match view.link("adder").ok().flatten() {
            Some(adder) => Some(self.striped(&self.open(adder).await?, "base", "cells").await?.max(0) as usize),
            None => None,
        };
        Ok((Store::Chain { first: self.open(head).await?.link("node")?, node: Node::SkipList }, size))
    }

    /// The `head` of a ConcurrentLinkedDeque is only near its first node.
    async fn rewind(&self, mut node: ObjectId) -> Result<ObjectId> {
        for _ in 0..MAX_HEAD_LAG {
            match self.open(node).await?.link("prev")? {
                Some(previous) => node = previous,
                None => return Ok(node),
            }
        }
        Err(unexpected("prev"))
    }
}

fn in_hand(items: Vec<Item>) -> (Store, Option<usize>) {
    let size = items.len();
    (Store::Items(items), Some(size))
}
