package dev.hotproof.agent.values;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Type;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/** Arguments of the kind {@code file}. */
final class Uploads {
    private static final String MULTIPART = "org.springframework.web.multipart.MultipartFile";

    private Uploads() {}

    /** What the binder makes the argument from: each path made absolute, and one path as an array where that is wanted. */
    static JsonElement paths(JsonElement content, Type type, File projectRoot) {
        Class<?> raw = Types.raw(type);
        boolean isMany = raw.isArray() || raw != Path.class && Iterable.class.isAssignableFrom(raw);
        Class<?> element = Types.raw(raw.isArray() ? Types.component(type) : isMany ? Types.argument(type, Iterable.class, 0)
                : raw == Optional.class ? Types.argument(type, Optional.class, 0) : type);
        if (element != File.class && element != Path.class && !isUpload(element)) {
            throw new Mismatch("the kind file makes a File, a Path or a MultipartFile, or several, and no " + type.getTypeName());
        } else if (content.isJsonNull()) {
            return content;
        }
        JsonArray given = content.isJsonArray() ? content.getAsJsonArray() : new JsonArray();
        if (!content.isJsonArray()) {
            given.add(content);
        }
        JsonArray paths = new JsonArray();
        for (JsonElement path : given) {
            if (!path.isJsonPrimitive()) {
                throw new Mismatch("the content of a file is a path, or an array of paths");
            }
            paths.add(resolve(path.getAsString(), projectRoot).getPath());
        }
        return isMany || paths.size() != 1 ? paths : paths.get(0);
    }

    static File resolve(String path, File projectRoot) {
        return new File(path).isAbsolute() ? new File(path) : new File(projectRoot, path);
    }

    static boolean isUpload(Class<?> type) {
        return type.getName().equals(MULTIPART);
    }

    static Object of(File file, Class<?> type, String partName) {
        if (!file.isFile() || !file.canRead()) {
            throw new Mismatch("the target cannot read a file " + file);
        }
        return new StandIn("the upload " + file)
                .gives("getName", partName)
                .gives("getOriginalFilename", file.getName())
                .on("getContentType", arguments -> contentType(file))
                .on("isEmpty", arguments -> file.length() == 0)
                .on("getSize", arguments -> file.length())
                .on("getBytes", arguments -> Files.readAllBytes(file.toPath()))
                .on("getInputStream", arguments -> Files.newInputStream(file.toPath()))
                .makes("getResource", resource -> Class.forName("org.springframework.core.io.FileSystemResource", true, resource.getClassLoader())
                        .getConstructor(File.class).newInstance(file))
                .run("transferTo", arguments -> Files.copy(file.toPath(),
                        arguments[0] instanceof File ? ((File) arguments[0]).toPath() : (Path) arguments[0], StandardCopyOption.REPLACE_EXISTING))
                .as(type);
    }

    private static String contentType(File file) throws IOException {
        String byName = URLConnection.guessContentTypeFromName(file.getName());
        String known = byName == null ? Files.probeContentType(file.toPath()) : byName;
        return known == null ? "application/octet-stream" : known;
    }
}
