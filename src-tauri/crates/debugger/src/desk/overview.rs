//! Listing and clearing by kind, and storing watchers.

use hotproof_api::debug::{
    Breakpoint, BreakpointId, ClearInput, Cleared, Mark, Overview, OverviewInput, Watcher, WatcherInput, Watchers,
};
use hotproof_api::{Choice, ToolError};

use super::{Client, Desk, count};
use crate::error::Result;
use crate::eval::Program;

const KINDS: [&str; 8] = [
    "breakpoint",
    "exception_breakpoint",
    "field_breakpoint",
    "logpoint",
    "fast_logpoint",
    "fast_breakpoint",
    "watcher",
    "mark",
];

struct Selection {
    kinds: Vec<&'static str>,
    filter: String,
}

impl Selection {
    fn read(types: &str, filter: Option<String>) -> Result<Selection> {
        let mut kinds = Vec::new();
        for word in types.split(',').map(|word| word.trim().to_lowercase()).filter(|word| !word.is_empty()) {
            let named = KINDS.into_iter().filter(|kind| word == "all" || word.trim_end_matches('s') == *kind);
            if named.clone().count() == 0 {
                let options = KINDS.into_iter().chain(["all"]).map(|kind| Choice::named("type", kind));
                return Err(ToolError::invalid(format!("There is no type {word:?}.")).options(options).into());
            }
            kinds.extend(named);
        }
        Ok(Selection { kinds, filter: filter.unwrap_or_default().to_lowercase() })
    }

    fn has<'a>(&self, kind: &'a str, texts: impl IntoIterator<Item = &'a String>) -> bool {
        let mut texts = texts.into_iter().map(String::as_str).chain([kind]);
        self.kinds.contains(&kind) && texts.any(|text| text.to_lowercase().contains(&self.filter))
    }

    fn has_breakpoint(&self, it: &Breakpoint) -> bool {
        self.has(&it.kind.to_string(), [&it.target].into_iter().chain(&it.condition).chain(&it.expression))
    }

    fn has_watcher(&self, it: &Watcher) -> bool {
        self.has("watcher", [&it.label, &it.expression])
    }

    fn has_mark(&self, it: &Mark) -> bool {
        self.has("mark", [&it.label, &it.class_name])
    }
}

impl Desk {
    pub async fn breakpoints(&self) -> Vec<Breakpoint> {
        self.table.lock().await.views()
    }

    pub async fn overview(&self, input: OverviewInput) -> Result<Overview> {
        let selection = Selection::read(input.types.as_deref().unwrap_or("all"), input.filter)?;
        let marks: Vec<_> = self.marks().await?.into_iter().filter(|it| selection.has_mark(it)).collect();
        self.read_probes().await;
        let table = self.table.lock().await;
        let breakpoints: Vec<_> =
            table.views().into_iter().chain(self.leftovers()).filter(|it| selection.has_breakpoint(it)).collect();
        let watchers: Vec<_> =
            table.watchers.iter().map(|it| it.view.clone()).filter(|it| selection.has_watcher(it)).collect();
        let is_empty = |kind: &&str| match *kind {
            "watcher" => watchers.is_empty(),
            "mark" => marks.is_empty(),
            kind => !breakpoints.iter().any(|it| it.kind.to_string() == kind),
        };
        let shown = selection.kinds.iter().copied().filter(|_| input.show_empty == Some(true));
        let empty = shown.filter(is_empty).map(str::to_owned).collect();
        Ok(Overview { breakpoints, watchers, marks, empty })
    }

    pub async fn clear(&self, input: ClearInput, client: Client) -> Result<Cleared> {
        let selection = Selection::read(&input.types, input.filter)?;
        let marks: Vec<_> = self.marks().await?.into_iter().filter(|it| selection.has_mark(it)).collect();
        self.read_probes().await;
        let mut table = self.table.lock().await;
        let mut kept = 0;
        let mut may_go = |owner| {
            kept += usize::from(!client.is_alone && owner != client.id);
            client.is_alone || owner == client.id
        };
        let matching = table.listed().filter(|(id, entry)| selection.has_breakpoint(&entry.view(**id)));
        let ids = matching.filter(|(_, entry)| may_go(entry.spec.owner)).map(|(id, _)| *id).collect();
        let mut cleared = self.remove(&mut table, ids).await;
        let watchers = table.watchers.extract_if(.., |it| selection.has_watcher(&it.view) && may_go(it.owner));
        cleared.watchers.extend(watchers.map(|it| it.view));
        if let Some(session) = self.attached() {
            session.handles.marks.lock().retain(|label, _| !marks.iter().any(|mark| mark.label == *label));
        }
        drop(table);
        self.sync_probes().await;
        Ok(Cleared { marks, kept: count(kept), ..cleared })
    }

    pub async fn attach_watcher(&self, input: WatcherInput, client: Client) -> Result<Watcher> {
        let program = Program::parse(&input.expression)?;
        Ok(self.table.lock().await.add_watcher(input.breakpoint_id, input.label, program, client.id)?)
    }

    pub async fn detach_watcher(&self, id: &str) -> Result<Cleared> {
        let mut table = self.table.lock().await;
        let watchers: Vec<_> =
            table.watchers.extract_if(.., |it| it.view.watcher_id == id.trim()).map(|it| it.view).collect();
        if watchers.is_empty() {
            let known = table.watchers.iter().take(20).map(|it| Choice::named("watcher", &it.view.watcher_id));
            return Err(ToolError::invalid(format!("There is no watcher {id}.")).options(known).into());
        }
        Ok(Cleared { watchers, ..Cleared::default() })
    }

    pub async fn watchers(&self, id: BreakpointId) -> Result<Watchers> {
        let mut table = self.table.lock().await;
        table.entry(id)?;
        let own = table.watchers.iter().filter(|it| it.view.breakpoint_id == id);
        Ok(Watchers { watchers: own.map(|it| it.view.clone()).collect() })
    }
}
