package dev.hotproof.agent.resources;

import dev.hotproof.agent.jvm.Reflect;
import java.util.Map;

/** The places where libraries keep what they made of a resource, each with the methods that look there. */
enum Cache {
    THYMELEAF(Kind.TEMPLATE, "org/thymeleaf/engine/TemplateManager", "parseAndProcess", "parseStandalone"),
    FREEMARKER(Kind.TEMPLATE, "freemarker/cache/TemplateCache", "getTemplate"),
    BUNDLE_SOURCE(Kind.MESSAGES, "org/springframework/context/support/ResourceBundleMessageSource", "resolveCode"),
    RELOADABLE_SOURCE(Kind.MESSAGES, "org/springframework/context/support/ReloadableResourceBundleMessageSource", "resolveCode"),
    MVC_RESOLVER(Kind.STATIC_FILE, "org/springframework/web/servlet/resource/CachingResourceResolver", "resolve"),
    MVC_TRANSFORMER(Kind.STATIC_FILE, "org/springframework/web/servlet/resource/CachingResourceTransformer", "transform"),
    FLUX_RESOLVER(Kind.STATIC_FILE, "org/springframework/web/reactive/resource/CachingResourceResolver", "resolve"),
    FLUX_TRANSFORMER(Kind.STATIC_FILE, "org/springframework/web/reactive/resource/CachingResourceTransformer", "transform"),
    MYBATIS(Kind.MAPPER, "org/apache/ibatis/session/Configuration", "getMappedStatement", "hasStatement"),
    MYBATIS_PLUS(Kind.MAPPER, "com/baomidou/mybatisplus/core/MybatisConfiguration", "getMappedStatement", "hasStatement"),
    /** Not a cache: a statement that is being run. */
    STATEMENT(Kind.MAPPER, "org/apache/ibatis/mapping/MappedStatement", "getBoundSql");

    final Kind kind;
    final String path;
    /** The starts of their names. */
    final String[] methods;

    Cache(Kind kind, String path, String... methods) {
        this.kind = kind;
        this.path = path;
        this.methods = methods;
    }

    void clear(Object owner) throws ReflectiveOperationException {
        switch (this) {
            case THYMELEAF:
                Reflect.call(owner, "clearCaches");
                break;
            case FREEMARKER:
                Reflect.call(owner, "clear");
                break;
            case BUNDLE_SOURCE:
                ((Map<?, ?>) Reflect.field(owner, "cachedResourceBundles")).clear();
                ((Map<?, ?>) Reflect.field(owner, "cachedBundleMessageFormats")).clear();
                break;
            case RELOADABLE_SOURCE:
                Reflect.call(owner, "clearCache");
                break;
            default:
                Reflect.call(Reflect.call(owner, "getCache"), "clear");
        }
    }
}
