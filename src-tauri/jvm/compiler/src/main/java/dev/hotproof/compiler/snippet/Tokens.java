package dev.hotproof.compiler.snippet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The words, literals and single symbols of a text, and where its last statement starts. */
final class Tokens {
    private static final List<String> WITH_BLOCK = Arrays.asList(
            "{", "if", "for", "while", "try", "switch", "synchronized", "class", "interface", "enum", "abstract");
    private static final List<String> WITHOUT_VALUE =
            Arrays.asList("return", "throw", "do", "assert", "break", "continue", "final", ";");
    private static final List<String> CONTINUING = Arrays.asList("else", "catch", "finally");

    final String text;
    private final List<int[]> spans = new ArrayList<>();

    /** Leaves out the braces around a whole text. */
    Tokens(String text) {
        this.text = text;
        for (int at = 0; at < text.length(); ) {
            int end = end(at);
            boolean isComment = text.startsWith("//", at) || text.startsWith("/*", at);
            if (!isComment && !Character.isWhitespace(text.charAt(at))) {
                spans.add(new int[] {at, end});
            }
            at = end;
        }
        if (is(0, "{") && closing(0) == size() - 1 && is(size() - 1, "}")) {
            spans.remove(size() - 1);
            spans.remove(0);
        }
    }

    private int end(int at) {
        if (text.startsWith("//", at) || text.startsWith("/*", at)) {
            String close = text.startsWith("//", at) ? "\n" : "*/";
            int found = text.indexOf(close, at + 2);
            return found < 0 ? text.length() : found + close.length();
        }
        int end = at + 1;
        if (text.charAt(at) == '"' || text.charAt(at) == '\'') {
            String quote = text.startsWith("\"\"\"", at) ? "\"\"\"" : text.substring(at, end);
            end = at + quote.length();
            while (end < text.length() && !text.startsWith(quote, end)) {
                end += text.charAt(end) == '\\' ? 2 : 1;
            }
            return Math.min(text.length(), end + quote.length());
        }
        while (isWordPart(at) && end < text.length() && isWordPart(end)) {
            end++;
        }
        return end;
    }

    private boolean isWordPart(int at) {
        return Character.isJavaIdentifierPart(text.charAt(at)) || Character.isSurrogate(text.charAt(at));
    }

    int size() {
        return spans.size();
    }

    /** Empty beyond either end. */
    String get(int index) {
        return index < 0 || index >= size() ? "" : text.substring(spans.get(index)[0], spans.get(index)[1]);
    }

    boolean is(int index, String wanted) {
        return get(index).equals(wanted);
    }

    int start(int index) {
        return index < size() ? spans.get(Math.max(0, index))[0] : text.length();
    }

    /** The space and the comments before a token. */
    String gap(int index) {
        return index == 0 ? "" : text.substring(spans.get(index - 1)[1], start(index));
    }

    boolean isWord(int index) {
        return !get(index).isEmpty() && Character.isJavaIdentifierStart(get(index).codePointAt(0));
    }

    /** A word that does not follow a dot or {@code ::}. */
    boolean isBare(int index) {
        boolean followsDot = is(index - 1, ".") && !is(index - 2, ".");
        return isWord(index) && !followsDot && !(is(index - 1, ":") && is(index - 2, ":"));
    }

    /** The bracket that closes the one at {@code index}, or the last token. */
    int closing(int index) {
        int depth = 0;
        for (int at = index; at < size(); at++) {
            depth += "([{".contains(get(at)) ? 1 : ")]}".contains(get(at)) ? -1 : 0;
            if (depth == 0) {
                return at;
            }
        }
        return size() - 1;
    }

    int lastStatement() {
        int start = 0;
        for (int at = 0; at < size() - 1; at++) {
            at = "([{".contains(get(at)) ? closing(at) : at;
            boolean ends = is(at, ";") || is(at, "}") && hasBlock(start) && !is(at + 1, ".");
            boolean goesOn = CONTINUING.contains(get(at + 1)) || is(start, "do") && is(at + 1, "while");
            start = ends && !goesOn && at < size() - 1 ? at + 1 : start;
        }
        return start;
    }

    private boolean hasBlock(int start) {
        boolean isLabelled = is(start + 1, ":") && !is(start + 2, ":");
        return WITH_BLOCK.contains(get(start)) || isLabelled || is(start, "record") && isWord(start + 1);
    }

    boolean mayBeExpression(int start) {
        return size() > 0 && (is(start, "switch") || !hasBlock(start) && !WITHOUT_VALUE.contains(get(start)));
    }

    boolean lacksSemicolon() {
        return !is(size() - 1, ";") && !(is(size() - 1, "}") && hasBlock(lastStatement()));
    }
}
