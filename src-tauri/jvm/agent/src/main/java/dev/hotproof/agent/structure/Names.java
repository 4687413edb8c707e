package dev.hotproof.agent.structure;

/** Names of classes, and of what a lowering adds. The debugger knows the same conventions. */
public final class Names {
    /** Between the name of a class and the number of its companion. */
    static final String COMPANION = "$Hotproof_";
    /** An added constructor, which is a static method that returns the object. */
    static final String CONSTRUCTOR = "new$";
    /** After the name of an added instance field: the static field that has its values. */
    static final String VALUES = "$values";

    private Names() {}

    /** The class that code was written in, given the class that it runs in. */
    public static String written(String className) {
        int mark = className.lastIndexOf(COMPANION);
        return mark < 0 ? className : className.substring(0, mark);
    }

    static String dotted(String path) {
        return path.replace('/', '.');
    }

    static String path(String name) {
        return name.replace('.', '/');
    }

    static boolean samePackage(String one, String other) {
        return one.substring(0, one.lastIndexOf('/') + 1).equals(other.substring(0, other.lastIndexOf('/') + 1));
    }

    static String topLevel(String path) {
        int nested = path.indexOf('$', path.lastIndexOf('/') + 2);
        return nested < 0 ? path : path.substring(0, nested);
    }
}
