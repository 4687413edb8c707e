package dev.hotproof.agent.values;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.jvm.Reflect;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Working values for the parameters that Spring MVC fills in itself, made from Spring's own classes. */
public final class SpringValues {
    private static final String SPRING = "org.springframework.";
    private static final String REDIRECT = "web.servlet.mvc.support.RedirectAttributes";
    private static final int PAGE_SIZE = 20;

    private SpringValues() {}

    /** Null for any other type. {@code previous} is the argument before, which errors are about. */
    public static Object standIn(Class<?> type, Object previous, String previousName, Exchange exchange) throws ReflectiveOperationException {
        switch (type.getName().startsWith(SPRING) ? type.getName().substring(SPRING.length()) : "") {
            case "ui.Model":
            case "ui.ModelMap":
            case "ui.ExtendedModelMap":
                return beside(type, "ui.ExtendedModelMap").getConstructor().newInstance();
            case REDIRECT:
                return beside(type, REDIRECT + "ModelMap").getConstructor().newInstance();
            case "web.bind.support.SessionStatus":
                return beside(type, "web.bind.support.SimpleSessionStatus").getConstructor().newInstance();
            case "validation.Errors":
            case "validation.BindingResult":
                return beside(type, "validation.BeanPropertyBindingResult").getConstructor(Object.class, String.class)
                        .newInstance(previous, previousName);
            case "data.domain.Pageable":
                return page(type, new JsonObject());
            case "data.domain.Sort":
                return type.getMethod("unsorted").invoke(null);
            default:
                Object servlet = exchange.standIn(type);
                return servlet == null ? exchange.webRequest(type) : servlet;
        }
    }

    static boolean isPage(Class<?> type) {
        return type.getName().equals(SPRING + "data.domain.Pageable");
    }

    /** From {@code page}, {@code size} and {@code sort}, as a request's parameters give them. */
    static Object page(Class<?> type, JsonObject json) throws ReflectiveOperationException {
        for (String name : json.keySet()) {
            if (!name.matches("page|size|sort")) {
                throw new Mismatch("a Pageable has no property \"" + name + "\"; it has page, size, sort");
            }
        }
        Class<?> sortType = beside(type, "data.domain.Sort");
        Object sort = sortType.getMethod("unsorted").invoke(null);
        JsonElement order = json.get("sort");
        if (order != null && !order.isJsonNull()) {
            String text = order.getAsString().replace(" ", "");
            sort = sortType.getMethod("by", String[].class).invoke(null, (Object) text.replaceFirst("(?i),(asc|desc)$", "").split(","));
            sort = text.matches("(?i).*,desc") ? Reflect.call(sort, "descending") : sort;
        }
        return beside(type, "data.domain.PageRequest").getMethod("of", int.class, int.class, sortType).invoke(null,
                json.has("page") ? json.get("page").getAsBigDecimal().intValueExact() : 0,
                json.has("size") ? json.get("size").getAsBigDecimal().intValueExact() : PAGE_SIZE, sort);
    }

    /** What is worth showing of such a value, or of a stand-in. Any other comes back as it is. */
    static Object shown(Object value) throws ReflectiveOperationException {
        String name = value.getClass().getName();
        if (name.equals(SPRING + "validation.BeanPropertyBindingResult")) {
            List<String> errors = new ArrayList<>();
            for (Object error : (List<?>) Reflect.call(value, "getAllErrors")) {
                boolean hasField = Reflect.isA(error.getClass(), SPRING + "validation.FieldError");
                Object message = Reflect.call(error, "getDefaultMessage");
                errors.add((hasField ? Reflect.call(error, "getField") + ": " : "") + (message == null ? Reflect.call(error, "getCode") : message));
            }
            return errors;
        } else if (name.equals(SPRING + REDIRECT + "ModelMap")) {
            Map<String, Object> parts = new LinkedHashMap<>();
            parts.put("attributes", new LinkedHashMap<>((Map<?, ?>) value));
            parts.put("flashAttributes", Reflect.call(value, "getFlashAttributes"));
            return parts;
        }
        return StandIn.shown(value);
    }

    private static Class<?> beside(Class<?> type, String name) throws ClassNotFoundException {
        return Class.forName(SPRING + name, true, type.getClassLoader());
    }
}
