package dev.hotproof.agent;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.bytes.Swap;
import dev.hotproof.agent.call.CacheHooks;
import dev.hotproof.agent.call.Calling;
import dev.hotproof.agent.call.Console;
import dev.hotproof.agent.call.HandoffHooks;
import dev.hotproof.agent.call.Invocation;
import dev.hotproof.agent.capture.Recorder;
import dev.hotproof.agent.channel.Announcements;
import dev.hotproof.agent.channel.Connection;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.channel.Server;
import dev.hotproof.agent.http.Exchanges;
import dev.hotproof.agent.http.ReactorHooks;
import dev.hotproof.agent.http.ServerHooks;
import dev.hotproof.agent.http.WebPorts;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.ClassPath;
import dev.hotproof.agent.jvm.Daemons;
import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Mappings;
import dev.hotproof.agent.jvm.Resources;
import dev.hotproof.agent.jvm.Spring;
import dev.hotproof.agent.jvm.UnloadedClasses;
import dev.hotproof.agent.remote.Courier;
import dev.hotproof.agent.remote.Installer;
import dev.hotproof.agent.remote.Tunnels;
import dev.hotproof.agent.resources.Overlay;
import dev.hotproof.agent.resources.ResourceHooks;
import dev.hotproof.agent.structure.Structure;
import dev.hotproof.boot.Identity;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.List;

/** Wires the agent's parts together, and routes each request to the part that answers it. */
final class Services implements Server.Handler {
    private final File jar;
    private final HandoffHooks handoffs = new HandoffHooks();
    private final Recorder recorder = new Recorder();
    private final ServerHooks servers = new ServerHooks();
    private final Exchanges exchanges = new Exchanges(recorder, servers, this::hasJournal);
    private final Announcements announcements = new Announcements();
    private final Overlay overlay = new Overlay();
    private final Courier courier;
    private final ClassBytes classes;
    private final UnloadedClasses unloaded;
    private final Structure structure;
    private final Calling calling;
    private final Server server;
    private volatile String journal;

    Services(Instrumentation instrumentation, File jar) throws IOException {
        this.jar = jar;
        unloaded = new UnloadedClasses(jar);
        server = new Server(this);
        courier = new Courier(server.address().get("port").getAsInt());
        Runtime.getRuntime().addShutdownHook(Daemons.create("exit", this::exit));
        recorder.awaitFirstBackend();
        classes = new ClassBytes(instrumentation, Arrays.asList(handoffs, new CacheHooks(), servers, new ReactorHooks(), new ResourceHooks(),
                recorder.logHooks, recorder.jdbcHooks));
        structure = new Structure(classes);
        calling = new Calling(classes, recorder, this);
        classes.install();
        Tunnels.serve(server);
    }

    void announce(String folder) {
        if (Installer.UNANNOUNCED.equals(folder)) {
            return;
        }
        JsonObject address = server.address();
        address.addProperty("instanceId", Identity.INSTANCE_ID);
        try {
            announcements.write(folder, Application.pid(), address.toString());
        } catch (IOException | ReflectiveOperationException failure) {
            throw new IllegalStateException("its address could not be written: " + failure);
        }
    }

    @Override
    public JsonObject answer(String op, JsonObject request) throws Exception {
        switch (op) {
            case "hello":
                return hello();
            case "status":
                return status();
            case "class_path":
                return Json.object("entries", Json.strings(ClassPath.of(Application.loader(), jar)));
            case "http_mappings":
                return Mappings.list();
            case "read_classes":
                return Json.object("classes", read(names(request), Json.flag(request, "watch"), Application.loader()));
            case "outdated_classes":
                return Json.object("names", Json.strings(unloaded.outdated(Application.loader())));
            case "read_resources":
                return resources(names(request));
            case "serve_resources":
                return overlay.serve(request);
            case "put_file":
            case "relay_open":
            case "relay_write":
            case "relay_read":
            case "relay_close":
                return courier.answer(op, request);
            case "swap":
                return swap(request);
            case "rename_classes":
            case "foresee_swap":
            case "initialise_added":
                return structure(op, request);
            case "put_journal":
                journal = Json.text(request, "journal", null);
                return new JsonObject();
            case "invoke":
            case "class_loaders":
            case "match_arguments":
            case "plan_trace":
            case "begin_trace":
            case "end_trace":
                return calling.answer(op, request);
            case "bean_types":
                return new Console().beanTypes(request);
            case "evaluate":
                return new Console().evaluate(request);
            case "expect_request":
                return exchanges.expect(request);
            case "await_request":
                return exchanges.await(request);
            case "request_sent":
                return exchanges.sent(request);
            case "interrupt":
                exchanges.cancel(request);
                Invocation.interrupt(Json.text(request, "invocationId"));
                return new JsonObject();
            default:
                throw Refusal.invalid("The agent in this JVM has no request \"" + op + "\". Restart the program to load a newer one.");
        }
    }

    @Override
    public void connected(Connection backend) {
        recorder.connected(backend);
        exchanges.connected(backend);
    }

    @Override
    public void disconnected() {
        courier.disconnected();
        exchanges.disconnected();
        recorder.disconnected();
        calling.disconnected();
    }

    private boolean hasJournal() {
        return journal != null;
    }

    /** Waits for a swap that the last backend left running, whose journal this one needs. */
    private synchronized JsonObject hello() throws ReflectiveOperationException {
        recorder.start();
        JsonObject hello = new JsonObject();
        hello.addProperty("version", Server.VERSION);
        hello.addProperty("instanceId", Identity.INSTANCE_ID);
        hello.addProperty("pid", Application.pid());
        hello.addProperty("javaVersion", Internals.JAVA_VERSION);
        hello.addProperty("javaHome", System.getProperty("java.home"));
        hello.addProperty("startedAt", Application.startedAt());
        hello.addProperty("now", System.currentTimeMillis());
        hello.addProperty("mainClass", Application.MAIN_CLASS);
        hello.addProperty("journal", journal);
        return hello;
    }

    private JsonObject status() {
        Spring spring = Spring.find();
        ClassLoader application = Application.loader(spring);
        JsonObject loader = new JsonObject();
        loader.addProperty("name", application.getClass().getName());
        loader.addProperty("identity", Application.identity(application));
        JsonObject status = Json.object("loader", loader);
        status.addProperty("spring", spring.state().name());
        status.addProperty("applicationName", spring.applicationName());
        status.addProperty("webPort", WebPorts.main(spring));
        status.addProperty("callProblem", handoffs.problem());
        recorder.describeCoverage(status);
        return status;
    }

    private JsonArray read(List<String> names, boolean watch, ClassLoader application) {
        long began = System.currentTimeMillis();
        JsonArray descriptions = structure.explain(classes.describe(names, application), application);
        for (int i = 0; watch && i < names.size(); i++) {
            JsonObject description = descriptions.get(i).getAsJsonObject();
            boolean isUnloaded = Json.text(description, "state").equals("ON_CLASS_PATH");
            unloaded.renew(names.get(i));
            description.addProperty("watched", isUnloaded && unloaded.watch(names.get(i), application, began));
        }
        return descriptions;
    }

    private synchronized JsonObject structure(String op, JsonObject request) throws InterruptedException {
        return structure.answer(op, request, Application.loader());
    }

    private synchronized JsonObject swap(JsonObject request) throws InterruptedException {
        String next = Json.text(request, "journal", journal);
        return new Swap(classes, structure, request, Application.loader()).run(() -> journal = next);
    }

    private static JsonObject resources(List<String> names) throws IOException, NoSuchAlgorithmException {
        ClassLoader loader = Application.loader();
        JsonArray resources = new JsonArray();
        for (String name : names) {
            resources.add(Resources.describe(loader, name));
        }
        return Json.object("resources", resources);
    }

    private static List<String> names(JsonObject request) {
        return Json.list(request, "names", JsonElement::getAsString);
    }

    private void exit() {
        announcements.removeAll();
        try {
            recorder.flushBeforeExit();
            server.close();
        } catch (IOException | InterruptedException exiting) {
            // The process is ending, which closes the sockets too.
        }
    }
}
