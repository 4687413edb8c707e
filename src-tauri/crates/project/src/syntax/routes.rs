//! Reads the routes of a method that builds a Spring `RouterFunction`.

use tree_sitter::Node;

use super::{
    declarations::{Expression, Route},
    reading::{MAX_DEPTH, Reader, children, line},
};

const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// What a request predicate, or a plain path, asks of a request.
#[derive(Clone, Default)]
struct Wanted {
    verb: Option<String>,
    paths: Vec<Expression>,
}

impl Reader<'_> {
    pub fn routes(&self, body: Node) -> Vec<Route> {
        let (mut routes, mut waiting) = (Vec::new(), vec![(body, Wanted::default())]);
        while let Some((node, outer)) = waiting.pop() {
            let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
            let name = if node.kind() == "method_invocation" { self.name(node) } else { String::new() };
            let is_verb = VERBS.contains(&name.as_str());
            let is_nest = matches!(name.as_str(), "nest" | "andNest" | "path");
            let Some((last, conditions)) =
                arguments.split_last().filter(|_| is_verb || is_nest || name == "route" || name == "andRoute")
            else {
                waiting.extend(children(node).into_iter().map(|child| (child, outer.clone())));
                continue;
            };
            let mut wanted = outer.clone();
            conditions.iter().for_each(|condition| self.add_condition(*condition, &mut wanted, 0));
            waiting.extend(node.child_by_field_name("object").map(|earlier| (earlier, outer)));
            if is_nest {
                waiting.extend((wanted.paths.len() <= MAX_DEPTH).then_some((*last, wanted)));
            } else if !conditions.is_empty() || matches!(last.kind(), "method_reference" | "lambda_expression") {
                let reference = self.text(*last).split_once("::").filter(|_| last.kind() == "method_reference");
                routes.push(Route {
                    verb: if is_verb { name } else { wanted.verb.unwrap_or_default() },
                    paths: wanted.paths,
                    handler: reference.map(|(owner, method)| (owner.trim().to_owned(), method.trim().to_owned())),
                    line: line(node),
                });
            }
        }
        routes
    }

    fn add_condition(&self, node: Node, wanted: &mut Wanted, depth: usize) {
        if node.kind() != "method_invocation" {
            return wanted.paths.push(self.expression(node, 0));
        }
        let (name, arguments) = (self.name(node), node.child_by_field_name("arguments").map(children));
        let earlier = node.child_by_field_name("object").filter(|it| it.kind() == "method_invocation");
        let is_verb = VERBS.contains(&name.as_str());
        let own = arguments.and_then(|all| all.first().copied()).filter(|_| is_verb || name == "path" || name == "and");
        let own = own.filter(|argument| name != "and" || argument.kind() == "method_invocation");
        wanted.verb = is_verb.then_some(name).or(wanted.verb.take());
        for part in earlier.into_iter().chain(own).filter(|_| depth < MAX_DEPTH) {
            self.add_condition(part, wanted, depth + 1);
        }
    }
}
