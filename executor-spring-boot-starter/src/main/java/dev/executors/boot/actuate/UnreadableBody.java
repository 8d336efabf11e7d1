package dev.executors.boot.actuate;

import dev.executors.boot.Problem;
import dev.executors.boot.actuate.Descriptors.ErrorsDescriptor;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.json.JsonWriter;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.ModelAndView;
import reactor.core.publisher.Mono;

/**
 * Explains a body that is not a flat JSON object. Such a request fails before it reaches the endpoint, and would get a
 * bare 400.
 */
final class UnreadableBody {

    private UnreadableBody() {}

    static Problem problem(Throwable failure) {
        String detail = String.valueOf(
                NestedExceptionUtils.getMostSpecificCause(failure).getMessage());
        return Problem.of(
                "body",
                null,
                "is not a flat JSON object: "
                        + StringUtils.truncate(detail.lines().findFirst().orElse(""), 200),
                "Send one like {\"coreSize\": 8, \"keepAlive\": \"30s\"}, as application/json.");
    }

    private static boolean namesAPool(@Nullable Object pathVariables) {
        return pathVariables instanceof Map<?, ?> variables && variables.containsKey("poolInPath");
    }

    private static byte[] answer(Problem problem) {
        Object errors = PlainValues.of(ErrorsDescriptor.of(List.of(problem)));
        return JsonWriter.standard().writeToString(errors).getBytes(StandardCharsets.UTF_8);
    }

    /** Answers under Spring MVC. */
    static final class Mvc implements HandlerExceptionResolver, Ordered {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public @Nullable ModelAndView resolveException(
                HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception failure) {
            if (!(failure instanceof HttpMessageNotReadableException) || !isOurs(request)) {
                return null;
            }
            refuse(response, problem(failure));
            return new ModelAndView();
        }

        static boolean isOurs(HttpServletRequest request) {
            return namesAPool(request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE));
        }

        static void refuse(HttpServletResponse response, Problem problem) {
            response.setStatus(HttpStatus.BAD_REQUEST.value());
            response.setContentType(MediaType.APPLICATION_JSON_VALUE);
            try {
                response.getOutputStream().write(answer(problem));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Answers under WebFlux. */
    static final class WebFlux implements WebExceptionHandler, Ordered {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public Mono<Void> handle(ServerWebExchange exchange, Throwable failure) {
            return failure instanceof ServerWebInputException && isOurs(exchange)
                    ? refuse(exchange, problem(failure))
                    : Mono.error(failure);
        }

        static boolean isOurs(ServerWebExchange exchange) {
            String variables = org.springframework.web.reactive.HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE;
            return namesAPool(exchange.getAttribute(variables));
        }

        static Mono<Void> refuse(ServerWebExchange exchange, Problem problem) {
            ServerHttpResponse response = exchange.getResponse();
            response.setStatusCode(HttpStatus.BAD_REQUEST);
            response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
            return response.writeWith(Mono.just(response.bufferFactory().wrap(answer(problem))));
        }
    }
}
