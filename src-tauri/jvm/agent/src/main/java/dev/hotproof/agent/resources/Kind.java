package dev.hotproof.agent.resources;

import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The resources that can take effect in a running program. Any other may have been read once, at start-up. */
enum Kind {
    TEMPLATE, MESSAGES, STATIC_FILE, MAPPER;

    private static final Pattern STATIC = Pattern.compile("(static|public|resources|META-INF/resources)/.*");
    private static final Pattern TEMPLATES = Pattern.compile("(?i).*\\.(html?|ftl[hx]?)|templates/.*\\.(txt|xml|xhtml|js|css|json)");
    private static final Pattern LOCALISED = Pattern.compile("(.*?)_([a-z]{2})(_[A-Z]\\w+)?\\.properties");
    private static final Pattern BUNDLES = Pattern.compile("(?i)(.*/)?(i18n/.*|[^/]*messages[^/]*)\\.properties");
    /** Start-up configuration, and the messages that a validator keeps for good. */
    private static final Pattern NO_BUNDLES = Pattern.compile("(.*/)?(application|bootstrap|ValidationMessages)([-_][^/]*)?\\.properties");

    /** Null for any other resource. */
    static Kind of(String name, byte[] bytes, Spring spring, Bundles bundles) {
        if (name.endsWith(".xml") && Pattern.compile("<mapper\\s[^>]*namespace").matcher(new String(bytes, StandardCharsets.ISO_8859_1)).find()) {
            return MAPPER;
        } else if (name.endsWith(".properties")) {
            Matcher localised = LOCALISED.matcher(name);
            boolean isBundle = BUNDLES.matcher(name).matches() || bundles.isInUse(name) || isMessageSource(name, spring)
                    || localised.matches() && Arrays.asList(Locale.getISOLanguages()).contains(localised.group(2));
            return isBundle && !NO_BUNDLES.matcher(name).matches() ? MESSAGES : null;
        }
        return STATIC.matcher(name).matches() ? STATIC_FILE : TEMPLATES.matcher(name).matches() ? TEMPLATE : null;
    }

    private static boolean isMessageSource(String name, Spring spring) {
        for (Object context : spring.contexts()) {
            try {
                Object source = Reflect.call(context, "getBean", String.class, "messageSource");
                for (Object base : (Collection<?>) Reflect.call(source, "getBasenameSet")) {
                    if (Bundles.belongsTo(name, base.toString().replaceFirst("^(classpath:)?/?", ""))) {
                        return true;
                    }
                }
            } catch (ReflectiveOperationException noBaseNames) {
                // This context's messages do not come from bundles.
            }
        }
        return false;
    }
}
