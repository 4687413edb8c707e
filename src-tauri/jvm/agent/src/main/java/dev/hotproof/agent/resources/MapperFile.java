package dev.hotproof.agent.resources;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.w3c.dom.Text;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * The parts of a MyBatis mapper: statements, named by their id, and what they share, such as {@code sql columns}. Each
 * changed part has a counter, so that running one statement proves nothing about another.
 */
final class MapperFile {
    /** Stands for the whole file, where no part can be named. */
    static final String WHOLE = "";
    private static final List<String> STATEMENTS = Arrays.asList("select", "insert", "update", "delete");
    private static final int DEEPEST = 100;

    final String namespace;
    final Map<String, Integer> counters = new HashMap<>();
    /** It is read again only for the sake of another mapper, whose changed part it uses. */
    boolean isDependent;
    /** With the old file gone, how many of its changed statements can still be given a counter each. */
    int spareCounters;
    /** Those statements, in the order of their counters. */
    List<String> found;
    /** The configurations that have parsed it. */
    final Set<Object> takers = Collections.newSetFromMap(new WeakHashMap<>());

    private final Map<String, String> parts = new LinkedHashMap<>();
    private final Map<String, Set<String>> uses = new HashMap<>();

    MapperFile(byte[] xml) throws IOException {
        Element root = parse(xml);
        namespace = root.getAttribute("namespace");
        for (Node node = root.getFirstChild(); node != null; node = node.getNextSibling()) {
            if (node instanceof Element) {
                String id = ((Element) node).getAttribute("id");
                String part = STATEMENTS.contains(node.getNodeName()) ? id : node.getNodeName() + " " + id;
                StringBuilder text = new StringBuilder();
                describe(node, text, uses.computeIfAbsent(part, key -> new HashSet<>()), 0);
                // Variants for several databases share an id.
                parts.merge(part, text.toString(), String::concat);
            }
        }
    }

    boolean has(String part) {
        return parts.containsKey(part);
    }

    boolean sharesParts() {
        return parts.keySet().stream().anyMatch(part -> part.startsWith("sql ") || part.startsWith("resultMap "));
    }

    /** The parts that a statement can reach, and that differ from those of {@code before}. */
    List<String> changedSince(MapperFile before) {
        List<String> changed = new ArrayList<>(parts.keySet());
        changed.removeIf(part -> part.startsWith("cache ") || part.startsWith("cache-ref ") || parts.get(part).equals(before.parts.get(part)));
        return changed;
    }

    /** The counters of a statement and of all that it uses. */
    List<Integer> countersOf(String statement) {
        List<String> reached = new ArrayList<>(Arrays.asList(statement));
        List<Integer> found = new ArrayList<>();
        for (int i = 0; i < reached.size(); i++) {
            if (counters.containsKey(reached.get(i))) {
                found.add(counters.get(reached.get(i)));
            }
            uses.getOrDefault(reached.get(i), new HashSet<>()).stream().filter(part -> !reached.contains(part)).forEach(reached::add);
        }
        return found;
    }

    private void describe(Node node, StringBuilder text, Set<String> used, int depth) throws IOException {
        if (depth > DEEPEST) {
            throw new IOException("its elements are nested more than " + DEEPEST + " deep");
        } else if (node instanceof Text) {
            text.append(node.getNodeValue().trim());
        } else if (node instanceof Element) {
            text.append('<').append(node.getNodeName());
            NamedNodeMap attributes = node.getAttributes();
            for (int i = 0; i < attributes.getLength(); i++) {
                String name = attributes.item(i).getNodeName();
                String tag = name.equals("refid") ? "sql" : name.equals("extends") ? "resultMap" : name;
                text.append(' ').append(name).append('=').append(attributes.item(i).getNodeValue());
                for (String id : attributes.item(i).getNodeValue().split(",")) {
                    used.add(tag + " " + id.trim().replace(namespace + ".", ""));
                }
            }
            for (Node child = node.getFirstChild(); child != null; child = child.getNextSibling()) {
                describe(child, text, used, depth + 1);
            }
            text.append('>');
        }
    }

    private static Element parse(byte[] xml) throws IOException {
        try {
            DocumentBuilder builder = DocumentBuilderFactory.newInstance().newDocumentBuilder();
            // Nothing outside the file is fetched, and nothing is printed.
            builder.setEntityResolver((publicId, systemId) -> new InputSource(new StringReader("")));
            builder.setErrorHandler(new DefaultHandler());
            return builder.parse(new ByteArrayInputStream(xml)).getDocumentElement();
        } catch (SAXParseException malformed) {
            throw new IOException("line " + malformed.getLineNumber() + ": " + malformed.getMessage(), malformed);
        } catch (SAXException | ParserConfigurationException unreadable) {
            throw new IOException(unreadable.getMessage(), unreadable);
        }
    }
}
