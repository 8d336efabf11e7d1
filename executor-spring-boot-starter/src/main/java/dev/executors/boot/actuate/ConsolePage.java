package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeType;
import org.springframework.util.PropertyPlaceholderHelper;
import org.springframework.util.StringUtils;
import org.springframework.web.util.HtmlUtils;

/**
 * The console's page and files. Every address in the page is relative, so it works under any context path, management
 * port or proxy. The page holds no data of any pool: its script asks the {@code executors} endpoint.
 */
final class ConsolePage {
    static final String FOLDER = "dev/executors/boot/actuate/console/";

    private static final EndpointId CONSOLE = EndpointId.of("executorconsole");
    private static final EndpointId EXECUTORS = EndpointId.of("executors");

    /** A name with no path in it. */
    private static final Pattern FILE = Pattern.compile("\\w[\\w.]*\\.(js|css)");

    /**
     * The header that a write must carry.
     *
     * @param oneTry whether a wrong token logs the user out. Under Basic authentication, a servlet application answers it with 401,
     *     and the browser then forgets the password.
     */
    record Csrf(String header, String token, boolean oneTry) {
        static final Csrf NONE = new Csrf("", "", false);
    }

    private final Supplier<PathMappedEndpoints> endpoints;
    private final boolean writable;

    ConsolePage(Supplier<PathMappedEndpoints> endpoints, boolean writable) {
        this.endpoints = endpoints;
        this.writable = writable;
    }

    WebEndpointResponse<Resource> page(Csrf csrf) {
        String own = String.valueOf(rootPath(CONSOLE));
        String executors = rootPath(EXECUTORS);
        String base = "./" + "../".repeat(StringUtils.countOccurrencesOf(own, "/"));
        Map<String, String> values = Map.of(
                "files",
                base + own,
                "endpoint",
                executors == null ? "" : base + executors,
                "writable",
                Boolean.toString(writable),
                "csrfHeader",
                csrf.header,
                "csrfToken",
                csrf.token,
                "csrfOneTry",
                Boolean.toString(csrf.oneTry));
        String html = new PropertyPlaceholderHelper("${", "}")
                .replacePlaceholders(template(), key -> HtmlUtils.htmlEscape(values.getOrDefault(key, "")));
        return new WebEndpointResponse<>(new ByteArrayResource(html.getBytes(UTF_8)), text("html"));
    }

    WebEndpointResponse<Resource> file(String name) {
        return FILE.matcher(name).matches() && resource(name).exists()
                ? new WebEndpointResponse<>(resource(name), text(name.endsWith(".css") ? "css" : "javascript"))
                : new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND);
    }

    private @Nullable String rootPath(EndpointId id) {
        String path = endpoints.get().getRootPath(id);
        return path == null ? null : StringUtils.trimLeadingCharacter(path, '/');
    }

    private static String template() {
        try {
            return resource("console.html").getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Resource resource(String name) {
        return new ClassPathResource(FOLDER + name, ConsolePage.class.getClassLoader());
    }

    private static MimeType text(String subtype) {
        return new MimeType("text", subtype, UTF_8);
    }
}
