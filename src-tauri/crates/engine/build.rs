#[path = "../../jvm/build_jar.rs"]
mod build_jar;

fn main() {
    build_jar::build_jar("agent", "HOTPROOF_AGENT_JAR");
    build_jar::build_jar("junit", "HOTPROOF_JUNIT_JAR");
}
