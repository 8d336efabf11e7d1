package dev.executors.boot.internal.task;

import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Joins a controller's {@code Callable} to the pool that runs it. If the pool gives up on the task, the request's timeout
 * comes at once, with the application's usual answer to that. If the task throws, the pool counts it.
 */
final class MvcCallables implements WebMvcConfigurer, CallableProcessingInterceptor, AsyncHandlerInterceptor {
    private final CaughtFailures failures;

    MvcCallables(CaughtFailures failures) {
        this.failures = failures;
    }

    @Override
    public void configureAsyncSupport(AsyncSupportConfigurer configurer) {
        configurer.registerCallableInterceptors(this);
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
        AsyncWebRequest async = WebAsyncUtils.getAsyncManager(request).getAsyncWebRequest();
        if (async instanceof AsyncListener listener) {
            // Behind a plain Executor, the future that Spring cancels is not the pool's.
            async.addTimeoutHandler(WaitingRequest.announce(() -> timeOut(listener))::withdraw);
        }
    }

    @SuppressWarnings("NullAway") // Spring's listener does not read the event
    private static void timeOut(AsyncListener request) {
        try {
            request.onTimeout(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
        WaitingRequest.beforeAnswer();
        if (result instanceof Throwable failure) {
            failures.report(failure);
        }
    }

    // If the executor was not ours, the request is still on the thread. Remove it, so that no later task takes it.

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
        WaitingRequest.take();
    }

    @Override
    public void afterConcurrentHandlingStarted(
            HttpServletRequest request, HttpServletResponse response, Object handler) {
        WaitingRequest.take();
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        WaitingRequest.take();
    }
}
