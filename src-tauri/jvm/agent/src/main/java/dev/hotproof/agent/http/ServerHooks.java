package dev.hotproof.agent.http;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.boot.Requests;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Where web servers call {@link Requests}. The places lie outside the Servlet API, so they hold for javax and jakarta
 * alike, and take in filters, error pages and every dispatch.
 */
public final class ServerHooks extends Hooks {
    private static final String JETTY = "org/eclipse/jetty/";
    private static final String JETTY_STATE = JETTY + "server/internal/HttpChannelState";

    private static final class Place {
        /** The start of a method's name and descriptor. */
        final String method;
        final BiConsumer<ClassNode, MethodNode> weaver;

        Place(String method, BiConsumer<ClassNode, MethodNode> weaver) {
            this.method = method;
            this.weaver = weaver;
        }
    }

    private final Map<String, List<Place>> places = new HashMap<>();

    public ServerHooks() {
        addTomcat();
        addJetty();
        addReactorNetty();
    }

    private void addTomcat() {
        String adapter = "org/apache/catalina/connector/CoyoteAdapter";
        add(adapter, "service(", (type, method) ->
                within(type, method, about(WebServer.TOMCAT).self().argument(method, 0).call(Requests.class, "receive")));
        add(adapter, "asyncDispatch(", ServerHooks::serveArgument);
        add("org/apache/catalina/connector/Request", "recycle()", (type, method) -> Advice.onEntry(method,
                new Advice().field(type, "coyoteRequest", "Lorg/apache/coyote/Request;").call(Requests.class, "close")));
        // An asynchronous request whose connection broke ends only here.
        add("org/apache/coyote/Request", "recycle()", ServerHooks::close);
        String async = "org/apache/catalina/core/AsyncContextImpl";
        add(async, "setStarted(", ServerHooks::alias);
        add(async, "fireOnComplete(", ServerHooks::serveSelf);
        add(async, "start(Ljava/lang/Runnable;)", ServerHooks::carry);
    }

    private void addJetty() {
        for (String channel : Arrays.asList(JETTY + "server/HttpChannel", JETTY_STATE)) {
            add(channel, "onRequest(L" + JETTY + "http/MetaData$Request;)", (type, method) ->
                    Advice.onEntry(method, about(WebServer.JETTY).self().argument(method, 0).call(Requests.class, "open")));
            add(channel, "recycle()", ServerHooks::close);
        }
        // Up to Jetty 11.
        add(JETTY + "server/HttpChannel", "handle()", ServerHooks::serveSelf);
        add(JETTY + "server/HttpChannel", "onCompleted()", ServerHooks::close);
        add(JETTY + "server/AsyncContextState", "start(Ljava/lang/Runnable;)", ServerHooks::carry);

        add(JETTY_STATE + "$HandlerInvoker", "run()", (type, method) -> serve(type, method, state(type, new Advice().self())));
        // Jetty 12.1 moved this method to the outer class.
        add(JETTY_STATE + "$HandlerInvoker", "completeStream(", (type, method) ->
                Advice.onEntry(method, state(type, new Advice()).call(Requests.class, "close")));
        add(JETTY_STATE, "completeStream(", ServerHooks::close);
        for (String channel : Arrays.asList("ee8/nested/HttpChannel", "ee9/nested/HttpChannel", "ee10/servlet/ServletChannel",
                "ee11/servlet/ServletChannel")) {
            add(JETTY + channel, channel.contains("nested") ? "onRequest(" : "associate(", ServerHooks::alias);
            add(JETTY + channel, "handle()", ServerHooks::serveSelf);
            add(JETTY + channel.replaceFirst("\\w+$", "AsyncContextState"), "start(Ljava/lang/Runnable;)", ServerHooks::carry);
        }
    }

    private void addReactorNetty() {
        add("reactor/netty/http/server/HttpServer$HttpServerHandle", "onStateChange(", (type, method) -> {
            serveArgument(type, method);
            Advice.onEntry(method,
                    about(WebServer.REACTOR_NETTY).argument(method, 0).argument(method, 1).call(Requests.class, "openIfReceived"));
        });
        String operations = "reactor/netty/channel/ChannelOperations";
        add(operations, "onComplete()", ServerHooks::close);
        add(operations, "onError(", ServerHooks::close);
        // A client that goes away cancels the handler here.
        add(operations, "terminate()", (type, method) -> Advice.onReturn(method, () -> new Advice().self().call(Requests.class, "close")));
    }

    private void add(String path, String method, BiConsumer<ClassNode, MethodNode> weaver) {
        places.computeIfAbsent(path, key -> new ArrayList<>()).add(new Place(method, weaver));
    }

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return places.containsKey(loaded.getName().replace('.', '/'));
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return places.containsKey(path);
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        boolean changed = false;
        for (Place place : places.getOrDefault(type.name, new ArrayList<>())) {
            for (MethodNode method : type.methods) {
                if (Advice.fits(method) && (method.name + method.desc).startsWith(place.method)) {
                    place.weaver.accept(type, method);
                    changed = true;
                }
            }
        }
        return changed;
    }

    private static Advice about(WebServer server) {
        return new Advice().constant(server.ordinal());
    }

    private static Advice state(ClassNode invoker, Advice advice) {
        return advice.field(invoker, "this$0", "L" + JETTY_STATE + ";");
    }

    static void serveSelf(ClassNode type, MethodNode method) {
        serve(type, method, new Advice().self().self());
    }

    private static void serveArgument(ClassNode type, MethodNode method) {
        serve(type, method, new Advice().self().argument(method, 0));
    }

    private static void serve(ClassNode type, MethodNode method, Advice placeAndKey) {
        within(type, method, placeAndKey.call(Requests.class, "serve"));
    }

    private static void within(ClassNode type, MethodNode method, InsnList entry) {
        Advice.onReturn(method, () -> new Advice().self().call(Requests.class, "leave"));
        Advice.onThrow(type, method, new Advice().self().call(Requests.class, "leave"));
        Advice.onEntry(method, entry);
    }

    private static void close(ClassNode type, MethodNode method) {
        Advice.onEntry(method, new Advice().self().call(Requests.class, "close"));
    }

    private static void alias(ClassNode type, MethodNode method) {
        Advice.onEntry(method, new Advice().self().call(Requests.class, "alias"));
    }

    private static void carry(ClassNode type, MethodNode method) {
        InsnList code = new InsnList();
        code.add(new VarInsnNode(Opcodes.ALOAD, 1));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Type.getInternalName(Requests.class), "carry",
                "(Ljava/lang/Runnable;)Ljava/lang/Runnable;", false));
        code.add(new VarInsnNode(Opcodes.ASTORE, 1));
        Advice.onEntry(method, code);
    }
}
