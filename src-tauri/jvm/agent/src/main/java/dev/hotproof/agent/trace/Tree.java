package dev.hotproof.agent.trace;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.values.Text;
import dev.hotproof.boot.Call;
import dev.hotproof.boot.Calls;
import dev.hotproof.boot.Tracer;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The timed tree of one call. Its hooks run on the call's threads, and call nothing of the application. */
public final class Tree implements Tracer.Listener {
    private static final int MOST_NODES = 500;
    private static final int LONGEST_STATEMENT = 500;
    /** A parent with this many children is in a loop, whose body may make several calls. */
    private static final int LOOP = 16;

    private static final class Node {
        String kind = "METHOD";
        String name;
        String thread;
        long start;
        /** Negative until it ends. */
        long nanos = -1;
        int calls = 1;
        String thrown;
        Supplier<JsonObject> statement;
        final List<Node> children = new ArrayList<>();
    }

    private static final class Frame {
        Frame outer;
        String key;
        int depth;
        /** Null for a frame that is not shown. */
        Node node;
        /** Where what this frame calls is shown. */
        Node parent;
        boolean isAttached;
    }

    private final Options options;
    private final Set<String> roots;
    private final Node root = new Node();
    private final Map<Thread, Frame> innermost = new IdentityHashMap<>();
    private volatile Call call;
    private boolean rootEntered;
    private int size;
    private int dropped;

    Tree(Options options, Set<String> roots, String name) {
        this.options = options;
        this.roots = roots;
        root.name = name;
    }

    public synchronized void begin(Call traced) {
        root.thread = threadName();
        root.start = System.nanoTime();
        call = traced;
    }

    @Override
    public synchronized void entered(Call current, Object method) {
        if (current != call) {
            return;
        }
        boolean isMapper = method instanceof Method;
        Frame frame = new Frame();
        frame.outer = innermost.put(Thread.currentThread(), frame);
        frame.key = isMapper ? Weaver.MAPPER : (String) method;
        frame.parent = parentUnder(frame.outer);
        if (!rootEntered && roots.contains(frame.key)) {
            rootEntered = true;
            return;
        }
        frame.depth = (frame.outer == null ? 0 : frame.outer.depth) + 1;
        boolean underMapper = frame.parent.kind.equals("MAPPER") && frame.depth > options.maxDepth;
        if (isMapper ? !underMapper : frame.depth <= options.maxDepth) {
            frame.node = new Node();
            frame.node.kind = isMapper ? "MAPPER" : "METHOD";
            frame.node.name = isMapper ? ((Method) method).getDeclaringClass().getName() + "." + ((Method) method).getName() : frame.key;
            frame.isAttached = attach(frame.parent, frame.node);
            frame.parent = frame.node;
        }
    }

    @Override
    public synchronized void left(Call current, String name, Throwable thrown) {
        long now = System.nanoTime();
        Frame frame = current == call ? innermost.get(Thread.currentThread()) : null;
        // A frame that the debugger popped, or made return, never said so.
        while (frame != null && !frame.key.equals(name)) {
            frame = frame.outer;
        }
        if (frame == null) {
            return;
        } else if (frame.outer == null) {
            innermost.remove(Thread.currentThread());
        } else {
            innermost.put(Thread.currentThread(), frame.outer);
        }
        if (frame.node != null) {
            frame.node.nanos = now - frame.node.start;
            frame.node.thrown = thrown == null ? null : thrown.getClass().getName();
            fold(parentUnder(frame.outer), frame);
        }
    }

    /** Call on the thread that has just run the statement. */
    public synchronized void ran(Supplier<JsonObject> statement) {
        if (options.showsSql && call != null && Calls.current() == call) {
            Node node = new Node();
            node.kind = "SQL";
            node.statement = statement;
            attach(parentUnder(innermost.get(Thread.currentThread())), node);
        }
    }

    /** Ends the tree. */
    public JsonObject toJson(Throwable thrown) {
        long now = System.nanoTime();
        synchronized (this) {
            call = null;
        }
        root.thrown = thrown == null ? null : thrown.getClass().getName();
        JsonObject trace = Json.object("root", toJson(root, root.thread, now));
        trace.addProperty("dropped", dropped);
        return trace;
    }

    private Node parentUnder(Frame outer) {
        return outer == null ? root : outer.parent;
    }

    private boolean attach(Node parent, Node node) {
        node.thread = threadName();
        node.start = System.nanoTime();
        if (size >= MOST_NODES) {
            dropped++;
            return false;
        }
        size++;
        return parent.children.add(node);
    }

    /** Adds a call with nothing under it to the like call just before it, so that a loop does not fill the tree. */
    private void fold(Node parent, Frame frame) {
        Node node = frame.node;
        List<Node> siblings = parent.children;
        int end = frame.isAttached ? siblings.lastIndexOf(node) : siblings.size();
        int first = Math.max(0, end - (end < LOOP ? 1 : LOOP));
        for (int i = end - 1; i >= first && isPlain(node) && isPlain(siblings.get(i)); i--) {
            Node like = siblings.get(i);
            if (like.name.equals(node.name) && like.thread.equals(node.thread)) {
                like.calls++;
                like.nanos += node.nanos;
                if (frame.isAttached) {
                    siblings.remove(end);
                    size--;
                } else {
                    dropped--;
                }
                return;
            }
        }
    }

    private static boolean isPlain(Node node) {
        return node.statement == null && node.nanos >= 0 && node.thrown == null && node.children.isEmpty();
    }

    private JsonObject toJson(Node node, String parentThread, long now) {
        if (node.statement != null) {
            JsonObject record = node.statement.get();
            node.name = Text.cut(Json.text(record, "sql"), LONGEST_STATEMENT);
            node.thrown = Text.cut(Json.text(record, "error", null), LONGEST_STATEMENT);
            node.nanos = (long) (record.get("consumeTimeMillis").getAsDouble() * 1e6);
            node.start = Math.max(root.start, node.start - node.nanos);
        }
        JsonArray children = new JsonArray();
        node.children.forEach(child -> children.add(toJson(child, node.thread, now)));
        JsonObject json = Json.object("children", children);
        json.addProperty("kind", node.kind);
        json.addProperty("name", node.name);
        json.addProperty("thread", node.thread.equals(parentThread) ? null : node.thread);
        json.addProperty("startMillis", millis(node.start - root.start));
        json.addProperty("durationMillis", millis(node.nanos < 0 ? now - node.start : node.nanos));
        json.addProperty("calls", node.calls);
        json.addProperty("thrown", node.thrown);
        return json;
    }

    private static double millis(long nanos) {
        return nanos / 1000 / 1000.0;
    }

    @SuppressWarnings("deprecation") // Thread.threadId() needs Java 19.
    private static String threadName() {
        Thread thread = Thread.currentThread();
        return thread.getName().isEmpty() ? "#" + thread.getId() : thread.getName();
    }
}
