package dev.hotproof.agent.values;

import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.Collection;
import java.util.Map;

/** Shows an object as {@code toString} does, but walks arrays and the JDK's collections itself so that it can stop. */
public final class TextView {
    private static final int LONGEST = 64_000;
    private static final int DEEPEST = 16;

    private final StringBuilder text = new StringBuilder();
    private boolean cut;

    public String of(Object value) {
        append(value, 0);
        return text.toString();
    }

    public boolean wasCut() {
        return cut;
    }

    private void append(Object value, int depth) {
        boolean ofJdk = value != null && value.getClass().getName().startsWith("java.");
        if (ofJdk && value instanceof Map) {
            appendAll('{', ((Map<?, ?>) value).entrySet(), '}', depth);
        } else if (ofJdk && value instanceof Map.Entry && depth < DEEPEST) {
            append(((Map.Entry<?, ?>) value).getKey(), depth + 1);
            text.append('=');
            append(((Map.Entry<?, ?>) value).getValue(), depth + 1);
        } else if (ofJdk && value instanceof Collection || value != null && value.getClass().isArray()) {
            appendAll('[', asCollection(value), ']', depth);
        } else {
            String whole = String.valueOf((Object) String.valueOf(value));
            int room = Math.max(100, LONGEST - text.length());
            cut |= whole.length() > room;
            text.append(Text.cut(whole, room));
        }
    }

    private void appendAll(char open, Collection<?> items, char close, int depth) {
        text.append(open);
        int shown = 0;
        for (Object item : items) {
            text.append(shown == 0 ? "" : ", ");
            if (text.length() >= LONGEST || depth >= DEEPEST) {
                cut = true;
                text.append("\u2026 (cut: ").append(items.size() - shown).append(" more items)");
                break;
            }
            append(item, depth + 1);
            shown++;
        }
        text.append(close);
    }

    static Collection<?> asCollection(Object collectionOrArray) {
        if (collectionOrArray instanceof Collection) {
            return (Collection<?>) collectionOrArray;
        }
        return new AbstractList<Object>() {
            @Override
            public Object get(int index) {
                return Array.get(collectionOrArray, index);
            }

            @Override
            public int size() {
                return Array.getLength(collectionOrArray);
            }
        };
    }
}
