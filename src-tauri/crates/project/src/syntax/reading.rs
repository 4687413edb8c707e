//! Reads declarations out of tree-sitter's tree, passing over what is not valid.

use tree_sitter::{Node, Parser};

use super::{
    declarations::{
        Annotation, Declarations, Expression, Field, Import, Method, Type, TypeDeclaration, TypeKind, TypeParameter,
    },
    tokens::unescape,
};

/// Classes, types and expressions that nest deeper are not read.
pub(super) const MAX_DEPTH: usize = 100;
const MAX_QUOTED_CHARS: usize = 200;

impl Declarations {
    pub fn of(text: &str) -> Declarations {
        let text = unescape(text).replace("\r\n", "\n").replace('\r', "\n");
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        let mut found = Declarations::default();
        let Some(tree) = parser.parse(&text, None) else { return found };
        let reader = Reader(&text);
        for node in children(tree.root_node()) {
            if node.kind() == "import_declaration" {
                found.imports.extend(reader.import(node));
            }
            reader.add_type(node, None, &mut found.types);
        }
        found
    }
}

/// The named children, less comments.
pub(super) fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

fn children_of_field<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    child(node, "modifiers").is_some_and(|modifiers| child(modifiers, modifier).is_some())
}

pub(super) fn line(node: Node) -> u32 {
    node.child_by_field_name("name").unwrap_or(node).start_position().row as u32 + 1
}

pub(super) struct Reader<'a>(&'a str);

impl Reader<'_> {
    pub fn text(&self, node: Node) -> &str {
        self.0.get(node.byte_range()).unwrap_or_default()
    }

    fn compact(&self, node: Node) -> String {
        self.text(node).split_whitespace().collect()
    }

    pub fn name(&self, node: Node) -> String {
        node.child_by_field_name("name").map(|name| self.compact(name)).unwrap_or_default()
    }

    fn import(&self, node: Node) -> Option<Import> {
        let (is_static, is_wildcard) = (child(node, "static").is_some(), child(node, "asterisk").is_some());
        Some(Import { name: self.compact(*children(node).first()?), is_static, is_wildcard })
    }

    fn add_type(&self, node: Node, outer: Option<&str>, types: &mut Vec<TypeDeclaration>) {
        let kind = match node.kind() {
            "class_declaration" | "record_declaration" => TypeKind::Class,
            "interface_declaration" => TypeKind::Interface,
            "enum_declaration" => TypeKind::Enum,
            "annotation_type_declaration" => TypeKind::Annotation,
            _ => return,
        };
        let name = outer.map_or_else(|| self.name(node), |outer| format!("{outer}${}", self.name(node)));
        if name.matches('$').count() > MAX_DEPTH {
            return;
        }
        let lists = ["super_interfaces", "extends_interfaces"].map(|it| child(child(node, it)?, "type_list"));
        let supertypes = child(node, "superclass").into_iter().chain(lists.into_iter().flatten()).flat_map(children);
        let component = |(name, declared)| Field { name, declared, is_state: true, value: None };
        let mut declaration = TypeDeclaration {
            name: name.clone(),
            kind,
            is_abstract: has_modifier(node, "abstract") || matches!(kind, TypeKind::Interface | TypeKind::Annotation),
            line: line(node),
            annotations: self.annotations(node),
            type_parameters: self.type_parameters(node),
            supertypes: supertypes.map(|it| self.type_of(it, 0)).collect(),
            fields: self.parameters(node).into_iter().map(component).collect(),
            ..TypeDeclaration::default()
        };
        let unfold = |it| if Node::kind(&it) == "enum_body_declarations" { children(it) } else { vec![it] };
        let mut inner = Vec::new();
        for member in children_of_field(node, "body").into_iter().flat_map(unfold) {
            match member.kind() {
                "enum_constant" => declaration.enum_constants.push(self.name(member)),
                "field_declaration" | "constant_declaration" => declaration.fields.extend(self.fields(member)),
                "method_declaration" | "annotation_type_element_declaration" => {
                    declaration.methods.push(self.method(member));
                }
                _ => self.add_type(member, Some(&name), &mut inner),
            }
        }
        types.push(declaration);
        types.extend(inner);
    }

    fn fields(&self, node: Node) -> Vec<Field> {
        let is_state =
            node.kind() == "field_declaration" && !has_modifier(node, "static") && !has_modifier(node, "transient");
        let field = |declarator: Node| Field {
            name: self.name(declarator),
            declared: self.declared_type(node, declarator),
            is_state,
            value: declarator.child_by_field_name("value").map(|value| self.expression(value, 0)),
        };
        node.children_by_field_name("declarator", &mut node.walk()).map(field).collect()
    }

    fn method(&self, node: Node) -> Method {
        let (returns, body) = (self.declared_type(node, node), node.child_by_field_name("body"));
        Method {
            name: self.name(node),
            line: line(node),
            annotations: self.annotations(node),
            type_parameters: self.type_parameters(node),
            parameters: self.parameters(node),
            has_body: body.is_some(),
            summary: self.summary(node),
            default: node.child_by_field_name("value").map(|value| self.expression(value, 0)),
            routes: body.filter(|_| returns.name.ends_with("RouterFunction")).map_or(Vec::new(), |it| self.routes(it)),
            returns,
        }
    }

    fn parameters(&self, node: Node) -> Vec<(String, Type)> {
        let parameter = |node: Node| match node.kind() {
            "formal_parameter" => Some((self.name(node), self.declared_type(node, node))),
            "spread_parameter" => {
                let mut element = self.type_of(children(node).into_iter().find(|it| it.kind() != "modifiers")?, 0);
                element.dimensions += 1;
                Some((self.name(child(node, "variable_declarator")?), element))
            }
            _ => None,
        };
        children_of_field(node, "parameters").into_iter().filter_map(parameter).collect()
    }

    fn type_parameters(&self, node: Node) -> Vec<TypeParameter> {
        let parameter = |node: Node| {
            let bound = child(node, "type_bound").and_then(|bound| children(bound).first().copied());
            let name = self.compact(child(node, "type_identifier")?);
            Some(TypeParameter { name, bound: bound.map(|bound| self.type_of(bound, 0)) })
        };
        child(node, "type_parameters").map(children).unwrap_or_default().into_iter().filter_map(parameter).collect()
    }

    /// Brackets may follow the name as well as the type.
    fn declared_type(&self, declaration: Node, declarator: Node) -> Type {
        let written = declaration.child_by_field_name("type").map_or_else(Type::object, |it| self.type_of(it, 0));
        Type { dimensions: written.dimensions + self.dimensions(declarator), ..written }
    }

    fn dimensions(&self, node: Node) -> usize {
        node.child_by_field_name("dimensions").map_or(0, |it| self.text(it).matches('[').count())
    }

    fn type_of(&self, node: Node, depth: usize) -> Type {
        let parts = children(node);
        let part = |part: Option<&Node>| part.map_or_else(Type::object, |part| self.type_of(*part, depth + 1));
        match node.kind() {
            _ if depth > MAX_DEPTH => Type::object(),
            "array_type" => Type { dimensions: self.dimensions(node), ..part(parts.first()) },
            "generic_type" => {
                let arguments = parts.last().map(|list| children(*list)).unwrap_or_default();
                Type { arguments: arguments.iter().map(|it| part(Some(it))).collect(), ..part(parts.first()) }
            }
            "scoped_type_identifier" => Type::named(part(parts.first()).name + "." + &part(parts.last()).name),
            "annotated_type" | "wildcard" => part(parts.last().filter(|it| !it.kind().ends_with("annotation"))),
            _ => Type::named(self.compact(node)),
        }
    }

    fn annotations(&self, node: Node) -> Vec<Annotation> {
        let value = |node: Node| match (node.child_by_field_name("key"), node.child_by_field_name("value")) {
            (Some(key), Some(value)) => (self.compact(key), self.expression(value, 0)),
            _ => ("value".to_owned(), self.expression(node, 0)),
        };
        let annotation = |node: Node| Annotation {
            name: self.name(node),
            values: children_of_field(node, "arguments").into_iter().map(value).collect(),
        };
        child(node, "modifiers").map(children).unwrap_or_default().into_iter().map(annotation).collect()
    }

    pub fn expression(&self, node: Node, depth: usize) -> Expression {
        let parts = || children(node).into_iter().map(|part| self.expression(part, depth + 1)).collect();
        let other = || Expression::Other(self.text(node).chars().take(MAX_QUOTED_CHARS).collect());
        match node.kind() {
            _ if depth > MAX_DEPTH => other(),
            "string_literal" | "character_literal" => Expression::Text(unquote(self.text(node))),
            "decimal_integer_literal" => Expression::Text(self.text(node).replace(['_', 'l', 'L'], "")),
            "identifier" | "field_access" => Expression::Name(self.compact(node)),
            "parenthesized_expression" => Expression::Sum(parts()),
            "binary_expression" if child(node, "+").is_some() => Expression::Sum(parts()),
            "element_value_array_initializer" => Expression::List(parts()),
            _ => other(),
        }
    }

    fn summary(&self, node: Node) -> Option<String> {
        let comment = self.text(node.prev_named_sibling()?).strip_prefix("/**")?.strip_suffix("*/")?;
        let lines = comment.lines().map(|line| line.trim().trim_start_matches('*').trim());
        let prose = lines.skip_while(|it| it.is_empty()).take_while(|it| !it.is_empty() && !it.starts_with(['@', '<']));
        let prose = prose.collect::<Vec<_>>().join(" ");
        let sentence = prose.find(". ").map_or(&prose[..], |end| &prose[..=end]);
        (!sentence.is_empty()).then(|| sentence.chars().take(MAX_QUOTED_CHARS).collect())
    }
}

fn unquote(literal: &str) -> String {
    let inside = match literal.strip_prefix("\"\"\"") {
        Some(block) => block.trim_end_matches('"').trim(),
        None => literal.get(1..literal.len().saturating_sub(1)).unwrap_or_default(),
    };
    let (mut text, mut chars) = (String::new(), inside.chars());
    while let Some(next) = chars.next() {
        text.extend(match next {
            '\\' => chars.next().map(|escaped| if matches!(escaped, 'n' | 't' | 'r' | 's') { ' ' } else { escaped }),
            plain => Some(plain),
        });
    }
    text
}
