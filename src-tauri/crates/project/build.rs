#[path = "../../jvm/build_jar.rs"]
mod build_jar;

fn main() {
    build_jar::build_jar("compiler", "HOTPROOF_COMPILER_JAR");
    build_jar::build_jar("maven", "HOTPROOF_MAVEN_JAR");
}
