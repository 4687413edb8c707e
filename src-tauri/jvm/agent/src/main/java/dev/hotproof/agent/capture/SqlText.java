package dev.hotproof.agent.capture;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a JDBC statement into text that the database's own client runs: values take the place of question marks, and
 * JDBC's escapes become SQL. Literals, names and comments are left alone.
 */
final class SqlText {
    private static final Pattern CALL = Pattern.compile("(?is)(\\{\\s*)?(\\?\\s*=\\s*)?call\\s+(.*)");
    private static final Pattern ESCAPE = Pattern.compile("(?i)\\{\\s*(d|t|ts|fn|oj|escape)(?:\\s+|(?='))");
    /** Far more than a record keeps. A short statement can use one long value any number of times. */
    private static final int LONGEST_FILLED = 1_000_000;

    private final Command command;
    private final Dialect dialect;
    private final List<String> parameters;
    private final StringBuilder sql = new StringBuilder();
    private final Map<String, Integer> names = new HashMap<>();
    private final Map<Integer, String> literals = new HashMap<>();
    /** For each open brace, whether it began an escape. */
    private final Deque<Boolean> braces = new ArrayDeque<>();
    private int highest;
    /** A function of PostgreSQL is not passed its OUT parameters. */
    private boolean omitsOutputs;
    private boolean omitsComma;

    private SqlText(Command command, Dialect dialect, List<String> parameters) {
        this.command = command;
        this.dialect = dialect;
        this.parameters = parameters;
    }

    /** Adds each literal to {@code parameters}. A value that is not known stays a question mark. */
    static String fill(Command command, Dialect dialect, List<String> parameters) {
        SqlText text = new SqlText(command, dialect, parameters);
        Matcher call = CALL.matcher(command.template.trim());
        boolean braced = call.matches() && call.group(1) != null && call.group(3).endsWith("}");
        if (braced || call.matches() && call.group(1) == null && call.group(2) != null) {
            String routine = call.group(3);
            return text.call(routine.substring(0, routine.length() - (braced ? 1 : 0)).trim(), call.group(2) != null);
        }
        return text.fill(command.template);
    }

    private String call(String routine, boolean returns) {
        if (returns) {
            highest = 1;
            parameters.add("OUT");
        }
        omitsOutputs = dialect == Dialect.POSTGRESQL && !command.isProcedure;
        String filled = fill(routine.contains("(") ? routine : routine + "()");
        if (omitsOutputs) {
            return "select * from " + filled;
        } else if (dialect == Dialect.SQLSERVER) {
            int open = filled.endsWith(")") ? filled.indexOf('(') : -1;
            return "exec " + (open < 0 ? filled : filled.substring(0, open) + " " + filled.substring(open + 1, filled.length() - 1));
        }
        boolean selects = returns && (dialect.isMysql() || dialect == Dialect.ORACLE);
        return selects ? "select " + filled + " from dual" : "call " + filled;
    }

    private String fill(String template) {
        for (int at = 0; at < template.length(); ) {
            int end = endOfToken(template, at, dialect);
            char first = template.charAt(at);
            if (first == '{' || first == '}') {
                end = brace(template, at);
            } else if (first == ',' && omitsComma) {
                omitsComma = false;
            } else if (command.kind == Command.Kind.PLAIN || !isPlaceholder(first, end - at)) {
                sql.append(template, at, end);
            } else if (template.startsWith("??", at) && end == at + 2) {
                sql.append('?');
            } else {
                parameter(number(template.substring(at, end)), template, end);
            }
            at = end;
        }
        return sql.toString();
    }

    private boolean isPlaceholder(char first, int length) {
        return first == '?' || length > 1 && dialect == Dialect.SQLITE && ":@$".indexOf(first) >= 0;
    }

    /** H2 and SQLite number their parameters as ?1, and SQLite names them as :id too. */
    private int number(String placeholder) {
        int number = placeholder.length() == 1 ? highest + 1
                : placeholder.charAt(0) == '?' ? Integer.parseInt(placeholder.substring(1))
                : names.computeIfAbsent(placeholder, name -> highest + 1);
        highest = Math.max(highest, number);
        return number;
    }

    private void parameter(int number, String template, int end) {
        Object value = command.value(number);
        String literal = value != Literals.OUT ? literals.computeIfAbsent(number, unseen -> Literals.of(value, dialect))
                : dialect.isMysql() ? "@out" + number : "NULL";
        parameters.add(value == Literals.OUT ? "OUT" : literal);
        if (value == Literals.OUT && omitsOutputs) {
            int kept = sql.length();
            while (kept > 0 && Character.isWhitespace(sql.charAt(kept - 1))) {
                kept--;
            }
            omitsComma = kept == 0 || sql.charAt(kept - 1) != ',';
            sql.setLength(omitsComma ? kept : kept - 1);
            return;
        }
        literal = sql.length() > LONGEST_FILLED ? "?" : literal;
        // A cast binds tighter than a minus sign.
        literal = literal.startsWith("-") && template.startsWith("::", end) ? "(" + literal + ")" : literal;
        // Unspaced, "a-?" with -1 would start a comment and "limit?" would be one word.
        sql.append(sql.length() > 0 && fuses(sql.charAt(sql.length() - 1), literal.charAt(0)) ? " " : "").append(literal);
        sql.append(end < template.length() && fuses(literal.charAt(literal.length() - 1), template.charAt(end)) ? " " : "");
    }

    /** Returns where the text goes on. */
    private int brace(String template, int at) {
        if (template.charAt(at) == '}') {
            boolean endsEscape = Boolean.TRUE.equals(braces.poll());
            boolean parts = at + 1 < template.length() && isWordPart(template.charAt(at + 1));
            sql.append(!endsEscape ? "}" : parts ? " " : "");
            return at + 1;
        }
        Matcher escape = ESCAPE.matcher(template).region(at, template.length());
        braces.push(escape.lookingAt());
        if (!braces.peek()) {
            sql.append('{');
            return at + 1;
        }
        String word = escape.group(1).toLowerCase(Locale.ROOT);
        String keyword = word.equals("d") ? "DATE " : word.equals("t") ? "TIME " : word.equals("ts") ? "TIMESTAMP " : "";
        sql.append(sql.length() > 0 && isWordPart(sql.charAt(sql.length() - 1)) ? " " : "");
        sql.append(word.equals("escape") ? "ESCAPE " : dialect.typesDates() ? keyword : "");
        return escape.end();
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
        while (dialect == Dialect.SQLITE && ":@$".indexOf(c) >= 0 && (at == 0 || !isWordPart(sql.charAt(at - 1)) || c != '$')
                && end < sql.length() && Character.isJavaIdentifierPart(sql.charAt(end))) {
            end++;
        }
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
