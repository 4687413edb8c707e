package dev.hotproof.compiler;

import dev.hotproof.compiler.snippet.Order;
import dev.hotproof.compiler.snippet.Product;
import dev.hotproof.compiler.snippet.Rejection;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * Compiles a text for a place in the target's code.
 *
 * <pre>
 * [option] [swapped class, bytes] text class method descriptor [import] [other class] wanted [variable, [signature]]
 *   -&gt; 1 [input, 1 if assignable] payload loader
 *   or 0 offset message unknown-name [known name]
 * </pre>
 */
final class SnippetRequest {
    static final int CODE = 0x48500003;

    private SnippetRequest() {}

    static void answer(Wire wire, WarmCompiler compiler) throws IOException {
        Order order = new Order();
        order.options = wire.readTexts();
        Map<String, byte[]> swapped = new HashMap<>();
        for (int left = wire.readInt(); left > 0; left--) {
            swapped.put(wire.readText(), wire.readBytes());
        }
        order.text = wire.readText();
        order.className = wire.readText().replace('.', '/');
        order.methodName = wire.readText();
        order.methodDescriptor = wire.readText();
        order.imports = wire.readTexts();
        order.otherClasses = wire.readTexts();
        order.wanted = wire.readText();
        for (int left = wire.readInt(); left > 0; left--) {
            order.variables.put(wire.readText(), wire.readTexts());
        }
        wire.writeInt(CODE);
        try {
            write(wire, compiler.snippet(order, swapped));
        } catch (Rejection rejection) {
            wire.writeInt(0);
            wire.writeInt(order.text.substring(0, rejection.at).getBytes(StandardCharsets.UTF_8).length);
            wire.writeText(rejection.getMessage());
            wire.writeText(rejection.unknown);
            wire.writeInt(rejection.known.size());
            for (String name : rejection.known) {
                wire.writeText(name);
            }
        }
    }

    private static void write(Wire wire, Product product) throws IOException {
        wire.writeInt(1);
        wire.writeInt(product.inputs.size());
        for (Map.Entry<String, Boolean> input : product.inputs.entrySet()) {
            wire.writeText(input.getKey());
            wire.writeInt(input.getValue() ? 1 : 0);
        }
        wire.writeBytes(product.payload());
        wire.writeBytes(Product.loader());
    }
}
