//! Shared by build scripts: builds one Maven module of this folder into Cargo's output folder.

use std::{env, path::Path, process::Command};

/// Builds `module` and sets the compile-time variable `variable` to the path of its jar.
pub fn build_jar(module: &str, variable: &str) {
    let manifest = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets CARGO_MANIFEST_DIR");
    let folder = Path::new(&manifest).join("../../jvm").join(module);
    let out = Path::new(&env::var("OUT_DIR").expect("Cargo sets OUT_DIR")).join(module);
    println!("cargo::rerun-if-changed={}", folder.join("pom.xml").display());
    println!("cargo::rerun-if-changed={}", folder.join("src/main").display());

    // Classes of a deleted source would otherwise stay in the jar.
    let _ = std::fs::remove_dir_all(&out);
    let output = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" })
        .args(["--batch-mode", "--quiet", "-Dmaven.test.skip=true", "package"])
        .arg(format!("-Dhotproof.out={}", out.display()))
        .current_dir(&folder)
        .output()
        .unwrap_or_else(|error| panic!("building Hotproof needs a JDK and Maven (`mvn`) on the PATH: {error}"));
    assert!(
        output.status.success(),
        "Maven could not build {module}:\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    println!("cargo::rustc-env={variable}={}", out.join(format!("hotproof-{module}.jar")).display());
}
