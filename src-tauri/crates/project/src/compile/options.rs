//! The javac options that give the classes which the project's own build would.

use super::CompileSettings;
use crate::{jdk::Jdk, layout::Module};

pub(super) fn javac_options(settings: &CompileSettings, jdk: &Jdk, modules: &[&Module]) -> Vec<String> {
    let debug = match (settings.lines, settings.variables) {
        (true, true) => "-g",
        (true, false) => "-g:source,lines",
        (false, true) => "-g:vars",
        (false, false) => "-g:none",
    };
    let mut options = vec!["-proc:none", "-implicit:none", "-Xlint:none", "-nowarn", debug];
    options.extend(settings.parameters.then_some("-parameters"));
    options.extend(settings.preview.then_some("--enable-preview"));

    let compilers = || modules.iter().filter(|module| !module.source_roots.is_empty()).map(|module| &module.compiler);
    let release = settings.release.to_string();
    // `--release` costs time on every compile, and adds nothing when it names the JDK's own.
    if settings.release == jdk.version || jdk.version == 8 || compilers().any(|compiler| compiler.links_to_own_jdk) {
        options.extend(["-source", &release, "-target", &release]);
    } else {
        options.extend(["--release", &release]);
    }
    for argument in compilers().flat_map(|compiler| &compiler.arguments) {
        if !options.contains(&argument.as_str()) {
            options.push(argument);
        }
    }
    options.into_iter().map(str::to_owned).collect()
}
