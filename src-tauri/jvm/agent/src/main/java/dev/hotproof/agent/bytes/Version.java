package dev.hotproof.agent.bytes;

import dev.hotproof.agent.jvm.ClassText;
import java.util.concurrent.atomic.AtomicLong;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/**
 * Class bytes with an unused, unique constant in them. The JVM keeps that constant, so its absence from the bytes that
 * the JVM presents shows that they come from an outdated cache.
 */
final class Version {
    private static final AtomicLong NEXT = new AtomicLong();

    final byte[] bytes;
    /** Where these bytes are another version with an overlay on it: that version, and the overlay. Else null. */
    final Version beneath;
    final Overlay overlay;
    private final String marker = "hotproof-version:" + NEXT.incrementAndGet() + ";";

    Version(byte[] unmarked) {
        this(unmarked, null, null);
    }

    Version(byte[] unmarked, Version beneath, Overlay overlay) {
        this.beneath = beneath;
        this.overlay = overlay;
        ClassReader reader = new ClassReader(unmarked);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(writer, 0);
        writer.newUTF8(marker);
        bytes = writer.toByteArray();
    }

    boolean isIn(byte[] presented) {
        return ClassText.contains(presented, marker);
    }
}
