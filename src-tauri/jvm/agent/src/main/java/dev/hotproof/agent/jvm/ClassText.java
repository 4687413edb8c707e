package dev.hotproof.agent.jvm;

import java.nio.charset.StandardCharsets;

/** Looks for names in a class file without parsing it. */
public final class ClassText {
    private ClassText() {}

    public static boolean contains(byte[] classFile, String ascii) {
        return new String(classFile, StandardCharsets.ISO_8859_1).contains(ascii);
    }
}
