package dev.hotproof.compiler.snippet;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A text to compile, and the place in the target's code for which it is meant. */
public final class Order {
    public List<String> options;
    public String text;
    /** An internal name. Empty for the console. */
    public String className;
    public String methodName;
    public String methodDescriptor;
    /** As they stand after the word {@code import}. */
    public List<String> imports;
    /** Qualified names that a simple name may stand for when it means nothing else. */
    public List<String> otherClasses;
    /** The signature of the result. Empty when any result will do, or none. */
    public String wanted;
    /**
     * The signatures that each variable may be declared with, the most exact first. {@code _this} is among them when
     * the frame has one. A name in quotes is that of a bean.
     */
    public final Map<String, List<String>> variables = new LinkedHashMap<>();

    boolean isConsole() {
        return className.isEmpty();
    }
}
