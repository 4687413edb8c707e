package dev.hotproof.agent.bytes;

import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Restarts;
import java.lang.ref.WeakReference;
import java.util.Base64;
import java.util.Collections;
import org.objectweb.asm.ClassReader;

/** One class of a swap, ready to be handed to the JVM. */
final class Edit {
    final String name;
    final boolean isNew;
    final Probes probes;

    private final Version counted;
    private final Version plain;
    private final WeakReference<ClassLoader> home;

    Edit(ClassBytes classes, JsonObject request, ClassLoader applicationLoader) {
        name = Json.text(request, "name");
        isNew = Boolean.parseBoolean(Json.text(request, "isNew", "false"));
        home = new WeakReference<>(applicationLoader);
        try {
            byte[] bytes = Base64.getDecoder().decode(Json.text(request, "bytes"));
            String declared = new ClassReader(bytes).getClassName().replace('/', '.');
            if (!declared.equals(name)) {
                throw new Refusal(Refusal.Code.HOTSWAP_FAILED, "The bytes given for " + name + " are those of " + declared + ".");
            }
            probes = new Probes(bytes, Json.objects(request, "methods"));
            plain = new Version(bytes);
            counted = new Version(WideConstants.whereNeeded(probes.insert(), classes));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | NegativeArraySizeException malformed) {
            throw new Refusal(Refusal.Code.HOTSWAP_FAILED, "The bytes given for " + name + " are no usable class file: " + malformed);
        }
    }

    /** What a lowering made of {@code written}, or of no requested class when that is null. */
    Edit(ClassBytes classes, String name, byte[] lowered, Edit written, boolean isCompanion, ClassLoader applicationLoader) {
        this.name = name;
        isNew = written == null ? isCompanion : written.isNew;
        probes = written == null ? new Probes(lowered, Collections.emptyList()) : written.probes;
        home = new WeakReference<>(applicationLoader);
        counted = new Version(WideConstants.whereNeeded(lowered, classes));
        plain = counted;
    }

    /** Counters would break a class whose loader cannot see them. */
    Version versionFor(ClassLoader loader) {
        return Visibility.seesHooks(loader) ? counted : plain;
    }

    /** A loader that has replaced the application's, as on a DevTools restart, loads what is on disk. */
    boolean reaches(ClassLoader loader) {
        ClassLoader application = home.get();
        return application != null && !Restarts.isReplaced(application)
                && (Application.delegatesTo(loader, application) || Application.delegatesTo(application, loader));
    }
}
