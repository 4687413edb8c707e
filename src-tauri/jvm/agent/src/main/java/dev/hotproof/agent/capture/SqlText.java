package dev.hotproof.agent.capture;

import java.util.List;
import java.util.Map;

/** Puts values in place of a statement's question marks, leaving alone those in literals, names and comments. */
final class SqlText {
    private SqlText() {}

    /** Adds each literal to {@code parameters}. A value that is not known stays a question mark. */
    static String fill(String template, Map<Integer, Object> values, Dialect dialect, List<String> parameters) {
        StringBuilder sql = new StringBuilder();
        for (int at = 0; at < template.length(); ) {
            int end = endOfToken(template, at, dialect);
            if (template.charAt(at) != '?') {
                sql.append(template, at, end);
            } else if (template.startsWith("??", at) && end == at + 2) {
                sql.append('?');
            } else {
                // H2 and SQLite number their parameters as ?1.
                int index = end > at + 1 ? Integer.parseInt(template.substring(at + 1, end)) : parameters.size() + 1;
                String literal = values.containsKey(index) ? Literals.of(values.get(index), dialect) : "?";
                parameters.add(literal);
                // Unspaced, "a-?" with -1 would start a comment and "limit?" would be one word.
                sql.append(at > 0 && fuses(template.charAt(at - 1), literal.charAt(0)) ? " " : "").append(literal);
                sql.append(end < template.length() && fuses(literal.charAt(literal.length() - 1), template.charAt(end)) ? " " : "");
            }
            at = end;
        }
        return sql.toString();
    }

    private static boolean fuses(char left, char right) {
        return left == '-' && right == '-' || isWordPart(left) && isWordPart(right);
    }

    private static boolean isWordPart(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '\'';
    }

    private static int endOfToken(String sql, int at, Dialect dialect) {
        char c = sql.charAt(at);
        if (c == '\'' || c == '"' || c == '`') {
            boolean escapes = dialect.isMysql() && c != '`'
                    || dialect == Dialect.POSTGRESQL && c == '\'' && at > 0 && Character.toUpperCase(sql.charAt(at - 1)) == 'E'
                            && (at == 1 || !isWordPart(sql.charAt(at - 2)));
            return endOfQuote(sql, at, escapes);
        } else if (sql.startsWith("--", at) || c == '#' && dialect.isMysql() || sql.startsWith("//", at) && dialect == Dialect.H2) {
            return after(sql, "\n", at);
        } else if (sql.startsWith("/*", at)) {
            return endOfComment(sql, at, dialect == Dialect.H2 || dialect == Dialect.POSTGRESQL || dialect == Dialect.SQLSERVER);
        } else if (c == '[' && (dialect == Dialect.SQLSERVER || dialect == Dialect.SQLITE)) {
            return after(sql, "]", at);
        } else if (c == '$' && (dialect == Dialect.H2 || dialect == Dialect.POSTGRESQL)) {
            return endOfDollarQuote(sql, at);
        } else if (sql.startsWith("??", at) && dialect == Dialect.POSTGRESQL) {
            return at + 2;
        }
        int end = at + 1;
        while (c == '?' && end < Math.min(sql.length(), at + 7) && sql.charAt(end) >= '0' && sql.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    private static int endOfQuote(String sql, int start, boolean backslashEscapes) {
        for (int at = start + 1; at < sql.length(); at++) {
            if (backslashEscapes && sql.charAt(at) == '\\') {
                at++;
            } else if (sql.charAt(at) == sql.charAt(start)) {
                if (at + 1 == sql.length() || sql.charAt(at + 1) != sql.charAt(start)) {
                    return at + 1;
                }
                at++;
            }
        }
        return sql.length();
    }

    private static int endOfComment(String sql, int start, boolean nests) {
        int depth = 1;
        int at = start + 2;
        while (depth > 0 && at < sql.length()) {
            int change = sql.startsWith("*/", at) ? -1 : nests && sql.startsWith("/*", at) ? 1 : 0;
            depth += change;
            at += change == 0 ? 1 : 2;
        }
        return at;
    }

    private static int endOfDollarQuote(String sql, int start) {
        int end = start + 1;
        while (end < sql.length() && Character.isJavaIdentifierPart(sql.charAt(end)) && sql.charAt(end) != '$') {
            end++;
        }
        boolean opens = sql.startsWith("$", end) && (start == 0 || !Character.isJavaIdentifierPart(sql.charAt(start - 1)));
        return opens ? after(sql, sql.substring(start, end + 1), end + 1) : start + 1;
    }

    private static int after(String sql, String closing, int from) {
        int at = sql.indexOf(closing, from);
        return at < 0 ? sql.length() : at + closing.length();
    }
}
