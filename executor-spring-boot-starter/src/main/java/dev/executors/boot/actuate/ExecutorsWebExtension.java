package dev.executors.boot.actuate;

import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.actuate.Descriptors.ErrorsDescriptor;
import dev.executors.boot.internal.registry.AdapterCaller;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationArgumentResolver;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;

/**
 * The {@code executors} endpoint over HTTP. The selectors have names that no setting has, since Actuator merges them with the query.
 */
@EndpointWebExtension(endpoint = ExecutorsEndpoint.class)
final class ExecutorsWebExtension {
    private static final int CONFLICT = 409;

    private final ExecutorsEndpoint endpoint;

    ExecutorsWebExtension(ExecutorsEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Actuator's arguments, with those that {@link RawRequest} adds, and the caller. */
    record Request(Map<String, Object> arguments, @Nullable String user) {
        static Request of(InvocationContext context) {
            Principal caller = context.resolveArgument(Principal.class);
            return new Request(context.getArguments(), caller == null ? null : caller.getName());
        }

        Map<String, Object> query() {
            return fields(null);
        }

        Map<String, Object> queryAndBody() {
            return fields((String) arguments.get(RawRequest.BODY));
        }

        private Map<String, Object> fields(@Nullable String body) {
            RequestFields all = new RequestFields();
            arguments.forEach((key, value) -> all.add(key.equals(RawRequest.PATH) ? RawRequest.POOL : key, value));
            if (body != null) {
                FlatJson.read(body, all::add);
            }
            Map<String, Object> fields = all.toMap();
            fields.remove(RawRequest.BODY);
            // A selector stays only if a field contradicts it, so that the request is refused.
            for (String selector : List.of(RawRequest.POOL, "viewInPath")) {
                if (!(fields.get(selector) instanceof List)) {
                    fields.remove(selector);
                }
            }
            return fields;
        }
    }

    /** Hands the operations the whole request. Actuator alone would drop a mistyped key, and answer 200. */
    static OperationInvokerAdvisor requestAdvisor() {
        return (id, type, parameters, invoker) -> {
            if (parameters.stream().noneMatch(parameter -> parameter.getType() == Request.class)) {
                return invoker;
            }
            return context -> invoker.invoke(new InvocationContext(
                    Objects.requireNonNullElse(context.resolveArgument(SecurityContext.class), SecurityContext.NONE),
                    context.getArguments(),
                    OperationArgumentResolver.of(Request.class, () -> Request.of(context))));
        };
    }

    @ReadOperation
    WebEndpointResponse<Map<String, Object>> pool(@Selector String poolInPath) {
        return respond(() -> endpoint.pool(poolInPath));
    }

    @ReadOperation
    WebEndpointResponse<Map<String, Object>> view(
            @Selector String poolInPath, @Selector String viewInPath, Request request) {
        return respond(() -> endpoint.view(poolInPath, viewInPath, request.query()));
    }

    @WriteOperation
    WebEndpointResponse<Map<String, Object>> change(@Selector String poolInPath, Request request) {
        return respond(() -> endpoint.change(poolInPath, request.queryAndBody(), request.user()));
    }

    @DeleteOperation
    WebEndpointResponse<Map<String, Object>> reset(@Selector String poolInPath, Request request) {
        if (request.arguments().containsKey(RawRequest.BODY)) {
            // To ignore it could turn a dry run into a real reset.
            String fix = "Put task, dryRun, revision and reason in the query, as in ?dryRun=true.";
            return refusal(
                    List.of(Problem.of("body", null, "is not read in a DELETE", fix)),
                    WebEndpointResponse.STATUS_BAD_REQUEST);
        }
        return respond(() -> endpoint.reset(poolInPath, request.query(), request.user()));
    }

    private static WebEndpointResponse<Map<String, Object>> respond(Supplier<Map<String, Object>> operation) {
        try {
            return new WebEndpointResponse<>(operation.get());
        } catch (ExecutorsEndpoint.NotFound e) {
            return refusal(List.of(e.problem), WebEndpointResponse.STATUS_NOT_FOUND);
        } catch (AdapterCaller.NoAnswer e) {
            return refusal(List.of(e.problem("pool")), WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
        } catch (RefusedSettingsException.Conflict e) {
            return refusal(e.problems(), CONFLICT);
        } catch (RefusedSettingsException e) {
            return refusal(e.problems(), WebEndpointResponse.STATUS_BAD_REQUEST);
        }
    }

    private static WebEndpointResponse<Map<String, Object>> refusal(List<Problem> problems, int status) {
        return new WebEndpointResponse<>(ExecutorsEndpoint.body(ErrorsDescriptor.of(problems)), status);
    }
}
