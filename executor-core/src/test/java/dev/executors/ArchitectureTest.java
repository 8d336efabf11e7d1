package dev.executors;

import static com.tngtech.archunit.base.DescribedPredicate.anyElementThat;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

/** Dependencies point one way: diagnosis, then the engine, then the scaling rules, then advice. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(ManagedPool.class.getProtectionDomain().getCodeSource().getLocation());

    private static final String ENGINE = "dev.executors";
    private static final String DIAGNOSIS = "dev.executors.diagnosis";
    private static final String ADVICE = "dev.executors.scaling";
    private static final String SCALING_RULES = "dev.executors.internal.scaling";

    @Test
    void adviceKnowsNothingOfTheRest() {
        assertNoDependency(ADVICE, ENGINE, DIAGNOSIS, SCALING_RULES);
    }

    @Test
    void theScalingRulesKnowOnlyAdvice() {
        assertNoDependency(SCALING_RULES, ENGINE, DIAGNOSIS);
    }

    @Test
    void theEngineKnowsNothingOfDiagnosis() {
        assertNoDependency(ENGINE, DIAGNOSIS);
    }

    @Test
    void diagnosisKnowsNothingOfScaling() {
        assertNoDependency(DIAGNOSIS, ADVICE, SCALING_RULES);
    }

    @Test
    void thereAreNoOtherPackages() {
        classes()
                .should()
                .resideInAnyPackage(ENGINE, DIAGNOSIS, ADVICE, SCALING_RULES)
                .check(CORE);
    }

    @Test
    void onlyWhatUsersReadIsPublicInDiagnosisAndAdvice() {
        classes()
                .that()
                .resideInAnyPackage(DIAGNOSIS, ADVICE)
                .and()
                .arePublic()
                .should()
                .haveNameMatching(".*\\.(Diagnoser|Diagnosis|Verdict|Advice)(\\$.*)?")
                .check(CORE);
    }

    @Test
    void noPublicMethodExposesAnInternalType() {
        noMethods()
                .that()
                .arePublic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage(SCALING_RULES)
                .should()
                .haveRawReturnType(resideInAPackage(SCALING_RULES))
                .orShould()
                .haveRawParameterTypes(anyElementThat(resideInAPackage(SCALING_RULES)))
                .check(CORE);
    }

    /** JSpecify has only annotations, which need not be present at run time. */
    @Test
    void nothingButTheJdkIsUsed() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("java..", "com.sun.management", "dev.executors..", "org.jspecify.annotations")
                .check(CORE);
    }

    private static void assertNoDependency(String from, String... on) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(on)
                .check(CORE);
    }
}
