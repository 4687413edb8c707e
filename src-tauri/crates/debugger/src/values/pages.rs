//! One page of what an object holds: its elements, its text or its fields.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_api::debug::{Fields, Variable};
use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::print::{escaped, one_line};
use hotproof_jdwp::commands::{class_object, object, reference_type};
use hotproof_jdwp::{ObjectId, Value};

use super::object::{Object, Reader, instance_fields, tolerate};
use super::render::is_pair;
use super::walk::{Contents, Item};
use super::{Page, Size};
use crate::error::{Result, unless};
use crate::mirror::AddedValue;

const MAX_ENTRIES: usize = 1000;
/// The deepest offset in a collection that has to be walked from its start.
const MAX_WALKED_OFFSET: usize = 10_000;
const MAX_STEPS: usize = 200_000;
const MAX_WALK_TIME: Duration = Duration::from_secs(15);
const UNITS_PER_ROW: usize = 200;
const GO_FURTHER: &str = "Evaluate an expression that picks what you need, such as map.get(key), or one that calls \
                          toArray(), and page that array.";
const UNREAD: &str = "<added by a swap to too many objects to search; evaluate it>";

struct Listing {
    entries: Vec<Variable>,
    total: Option<usize>,
    next_offset: Option<usize>,
}

impl Reader<'_> {
    pub async fn page(&self, id: ObjectId, page: Page) -> Result<Fields> {
        // Its class may be remembered, so only the JVM knows whether it is still there.
        self.session.send(object::ReferenceType { object: id }).await?;
        let page = Page { limit: page.limit.clamp(1, MAX_ENTRIES), offset: page.offset.min(i32::MAX as usize), ..page };
        let object = self.object(id).await?;
        let (text, listing) =
            tokio::try_join!(self.render(id.into(), Size::Brief.room(), &[]), self.listing(&object, page))?;
        let narrow = |count: Option<usize>| count.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
        Ok(Fields {
            object: text,
            entries: listing.entries,
            total: narrow(listing.total),
            next_offset: narrow(listing.next_offset),
        })
    }

    async fn listing(&self, object: &Object, page: Page) -> Result<Listing> {
        if object.is_text() && !page.raw {
            return self.rows(object.id, page).await;
        }
        if (object.is_array() || !page.raw)
            && let Some(contents) = tolerate(self.contents(object).await)?.flatten()
            && let Some(listing) = self.elements(&contents, page).await?
        {
            return Ok(listing);
        }
        self.fields(object, page).await
    }

    /// The offset counts characters, and the limit rows of them.
    async fn rows(&self, string: ObjectId, page: Page) -> Result<Listing> {
        let (units, total) = self.session.text(string, page.offset, page.limit * (UNITS_PER_ROW + 1)).await?;
        let (mut entries, mut start) = (Vec::new(), 0);
        while start < units.len() && entries.len() < page.limit {
            let mut end = units.len().min(start + UNITS_PER_ROW);
            end += usize::from(units.get(end).is_some_and(|next| is_pair(units[end - 1], *next)));
            entries.push(Variable {
                name: format!("[{}..{}]", page.offset + start, page.offset + end),
                value: format!("\"{}\"", escaped(&units[start..end], Some('"'))),
                object_id: None,
            });
            start = end;
        }
        Ok(Listing { entries, total: Some(total), next_offset: Some(page.offset + start).filter(|next| *next < total) })
    }

    /// `None` when its nodes are not as expected.
    async fn elements(&self, contents: &Contents, page: Page) -> Result<Option<Listing>> {
        let is_past_end = contents.size.is_some_and(|size| page.offset >= size);
        if contents.is_walked() && contents.skip + page.offset > MAX_WALKED_OFFSET && !is_past_end {
            let message = format!(
                "This collection is walked from its start, so no page can start after offset {MAX_WALKED_OFFSET}."
            );
            return Err(ToolError::invalid(message).hint(GO_FURTHER).into());
        }
        let too_far = || {
            let message = format!("The walk to offset {} of this collection took too long.", page.offset);
            ToolError::new(ErrorCode::Timeout, message).hint(GO_FURTHER)
        };
        let walking = tokio::time::timeout(MAX_WALK_TIME, self.stretch(contents, page.offset, page.limit, MAX_STEPS));
        let Some(stretch) = tolerate(walking.await.map_err(|_| too_far())?)? else { return Ok(None) };
        if stretch.gave_up && stretch.items.is_empty() {
            return Err(too_far().into());
        }
        let next_offset = stretch.has_more.then_some(page.offset + stretch.items.len());
        let entries = stretch.items.into_iter().zip(page.offset..).map(|(item, index)| self.entry(item, index));
        Ok(Some(Listing { entries: try_join_all(entries).await?, total: stretch.total, next_offset }))
    }

    async fn entry(&self, item: Item, index: usize) -> Result<Variable> {
        let name = match item.key {
            Some(key) => self.render(key, Size::Brief.room(), &[]).await?,
            None => format!("[{index}]"),
        };
        self.variable(name, item.value, Size::Brief).await
    }

    /// A field that a subclass hides is named with its class.
    async fn fields(&self, object: &Object, page: Page) -> Result<Listing> {
        let (mut names, mut fields, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let directory = self.session.directory().await?;
        for class in &object.lineage {
            let simple = class.name.rsplit('.').next().unwrap_or_default();
            for field in instance_fields(class).filter(|field| !directory.is_removed(class, field)) {
                names.push(if seen.insert(&field.name) {
                    field.name.clone()
                } else {
                    format!("{simple}.{}", field.name)
                });
                fields.push(field.id);
            }
        }
        let values = self.session.send(object::GetValues { object: object.id, fields }).await?;
        let mut all: Vec<_> = names.into_iter().zip(values).collect();
        let mut unread = Vec::new();
        for (name, value) in self.session.added_values(object.id, &object.lineage).await? {
            match value {
                AddedValue::Known(value) => all.push((name, value)),
                AddedValue::TooMany => unread.push(Variable { name, value: UNREAD.into(), object_id: None }),
            }
        }
        if object.type_name() == "java.lang.Class" {
            all.extend(self.statics(object.id).await?);
        }
        let total = all.len();
        let shown: Vec<_> = all.into_iter().skip(page.offset).take(page.limit).collect();
        let entries =
            try_join_all(shown.into_iter().map(|(name, value)| self.variable(one_line(&name), value, Size::Brief)));
        let next_offset = Some(page.offset + page.limit).filter(|next| *next < total);
        let total = total + unread.len();
        unread.retain(|_| next_offset.is_none());
        Ok(Listing { entries: [entries.await?, unread].concat(), total: Some(total), next_offset })
    }

    async fn statics(&self, class_object: ObjectId) -> Result<Vec<(String, Value)>> {
        let class = self.session.send(class_object::ReflectedType { object: class_object }).await?.id;
        if !self.session.send(reference_type::Signature { class }).await?.starts_with('L') {
            return Ok(Vec::new());
        }
        let unlinked = [hotproof_jdwp::ErrorCode::CLASS_NOT_PREPARED];
        let Some(info) = unless(&unlinked, self.session.class(class).await)? else { return Ok(Vec::new()) };
        let (directory, mut all) = (self.session.directory().await?, Vec::new());
        for holder in [vec![info.clone()], self.session.companions(&info).await?].concat() {
            let declared = holder.fields.iter().filter(|field| holder.is_written_static(field));
            let (names, fields): (Vec<_>, Vec<_>) = (declared.filter(|field| !directory.is_removed(&holder, field)))
                .map(|field| (format!("static {}", field.name), field.id))
                .unzip();
            let values = self.session.send(reference_type::GetValues { class: holder.id, fields }).await?;
            all.extend(names.into_iter().zip(values));
        }
        Ok(all)
    }
}
