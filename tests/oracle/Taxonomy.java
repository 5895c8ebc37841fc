import java.util.stream.*;
import org.semanticweb.elk.owlapi.ElkReasonerFactory;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.reasoner.*;

/** ELK's classification of a file, without its imports. A request is `classify FILE` or `list FILE`. */
public class Taxonomy extends Harness {
    static String iris(Stream<OWLClass> classes) {
        return classes.map(c -> c.getIRI().toString()).collect(Collectors.joining(" "));
    }

    /** For each class: its IRI, its equivalents, its direct superclasses and all its superclasses. */
    static void list(OWLOntology ontology, OWLReasoner elk) {
        Stream.concat(ontology.classesInSignature(), elk.getTopClassNode().entities()).forEach(c -> row(
            c.getIRI().toString(), iris(elk.getEquivalentClasses(c).entities()),
            iris(elk.getSuperClasses(c, true).entities()), iris(elk.getSuperClasses(c, false).entities())));
    }

    static void answer(String[] request) throws Exception {
        OWLOntology ontology = openWithoutImports(request[1]);
        OWLReasoner elk = new ElkReasonerFactory().createReasoner(ontology);
        if (elk.isConsistent()) {
            elk.precomputeInferences(InferenceType.CLASS_HIERARCHY);
            if (request[0].equals("list")) list(ontology, elk);
        }
        elk.dispose();
    }

    public static void main(String[] arguments) throws Exception {
        serve(Taxonomy::answer);
    }
}
