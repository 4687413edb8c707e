//! The javac options that give the classes which the project's own build would.

use super::ClassFormat;
use crate::{jdk::Jdk, layout::Module};

pub(super) fn javac_options(format: ClassFormat, jdk: &Jdk, module: &Module, is_named: bool) -> Vec<String> {
    let debug = match (format.lines, format.variables) {
        (true, true) => "-g",
        (true, false) => "-g:source,lines",
        (false, true) => "-g:vars",
        (false, false) => "-g:none",
    };
    let mut options = vec!["-implicit:none", "-Xlint:none", "-nowarn", debug];
    options.extend(format.parameters.then_some("-parameters"));
    options.extend(format.preview.then_some("--enable-preview"));

    let release = format.release.to_string();
    // `--release` costs time on every compile, and adds nothing when it names the JDK's own.
    if format.release == jdk.version || jdk.version == 8 || module.compiler.links_to_own_jdk {
        options.extend(["-source", &release, "-target", &release]);
    } else {
        options.extend(["--release", &release]);
    }
    let given =
        module.compiler.arguments.iter().filter_map(|argument| match argument.split('=').collect::<Vec<_>>()[..] {
            [option, ..] if option.starts_with("--add-") && format.release < 9 => None,
            ["--add-exports", package, _] if !is_named => Some(format!("--add-exports={package}=ALL-UNNAMED")),
            ["--add-reads", ..] if !is_named => None,
            _ => Some(argument.clone()),
        });
    options.into_iter().map(str::to_owned).chain(given).collect()
}
