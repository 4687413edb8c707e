//! The classes of Hotproof's own that the debugger finds in a target, or puts there. Their sources are in `jvm`.

/// How their names start, but for the snippet loader's.
pub const AGENT_PACKAGES: [&str; 2] = ["dev.hotproof.agent.", "dev.hotproof.boot."];

pub const ADDED_FIELD: &str = "dev.hotproof.boot.AddedField";
pub const CALLS: &str = "dev.hotproof.boot.Calls";
/// The descriptor of `Calls.enter`.
pub const ENTER_CALL: &str = "(Ljava/lang/Object;Ldev/hotproof/boot/Call;)V";
pub const COUNTERS: &str = "dev.hotproof.boot.Counters";
pub const IDENTITY: &str = "dev.hotproof.boot.Identity";
/// Has a JVM load the agent's jar.
pub const INSTALLER: &str = "dev.hotproof.agent.remote.Installer";
pub const LINKS: &str = "dev.hotproof.boot.Links";
pub const PROBE_CLASS: &str = "dev.hotproof.boot.FastProbe";
pub const SITE_CLASS: &str = "dev.hotproof.boot.FastSite";
pub const SNIPPET_LOADER: &str = "dev.hotproof.compiler.snippet.SnippetLoader";
pub const TUNNEL: &str = "dev.hotproof.boot.Tunnel";
