import java.io.*;
import org.semanticweb.elk.owlapi.ElkReasonerFactory;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.model.parameters.Imports;
import org.semanticweb.owlapi.reasoner.*;

/** OWLAPI, HermiT and ELK as outside judges. */
public class Oracle extends Harness {
    static Object value(OWLAnnotationValue value) {
        return value instanceof OWLLiteral ? ((OWLLiteral) value).getLiteral() : value;
    }

    static void save(OWLOntology ontology, String syntax, String path) throws Exception {
        ontology.saveOntology(format(syntax), IRI.create(new File(path)));
    }

    /** What a curator does to a suggestion in Protégé: status ID WORD, delete ID, correct ID SUPERCLASS, move ID. */
    static void edit(OWLOntology ontology, String[] words) throws Exception {
        OWLDataFactory factory = ontology.getOWLOntologyManager().getOWLDataFactory();
        OWLAxiom old = ontology.logicalAxioms()
            .filter(a -> a.annotations().anyMatch(n -> value(n.getValue()).equals(words[1]))).findAny().get();
        ontology.remove(old);
        switch (words[0]) {
            case "status" -> ontology.add(old.getAxiomWithoutAnnotations().<OWLAxiom>getAnnotatedAxiom(old.annotations().map(
                n -> n.getProperty().getIRI().toString().endsWith("#status")
                    ? factory.getOWLAnnotation(n.getProperty(), factory.getOWLLiteral(words[2])) : n)));
            case "correct" -> ontology.add(factory.getOWLSubClassOfAxiom(((OWLSubClassOfAxiom) old).getSubClass(),
                factory.getOWLClass(words[2]), old.annotations().toList()));
            case "move" -> {
                OWLOntology source = ontology.directImports().findAny().get();
                source.add(old);
                source.saveOntology();
            }
            case "delete" -> { }
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    static void answer(String[] request) throws Exception {
        OWLOntology ontology = request[0].equals("axioms") ? openWithoutImports(request[1]) : open(request[1]);
        switch (request[0]) {
            case "axioms", "closure" -> ontology.logicalAxioms(Imports.INCLUDED).forEach(a -> row(a.getAxiomWithoutAnnotations()));
            case "annotations" -> ontology.logicalAxioms().forEach(a -> a.annotations().forEach(
                n -> row(a.getAxiomWithoutAnnotations(), n.getProperty().getIRI(), value(n.getValue()))));
            case "labels" -> ontology.axioms(AxiomType.ANNOTATION_ASSERTION, Imports.INCLUDED)
                .filter(a -> a.getProperty().isLabel()).forEach(a -> row(a.getSubject(), value(a.getValue())));
            case "save" -> save(ontology, request[2], request[3]);
            case "merge" -> {
                ontology.addAxioms(openWithoutImports(request[2]).axioms());
                ontology.saveOntology();
            }
            case "edit" -> {
                for (int i = 4; i < request.length; i++) edit(ontology, request[i].split(" ", 3));
                save(ontology, request[2], request[3]);
            }
            case "hermit" -> {
                OWLReasoner hermit = new org.semanticweb.HermiT.ReasonerFactory().createReasoner(ontology);
                if (!hermit.isConsistent()) row("inconsistent");
                else openWithoutImports(request[2]).logicalAxioms().filter(hermit::isEntailed).forEach(a -> row(a));
            }
            case "time-elk" -> {
                long start = System.nanoTime();
                OWLReasoner elk = new ElkReasonerFactory().createReasoner(ontology);
                elk.precomputeInferences(InferenceType.CLASS_HIERARCHY);
                row((System.nanoTime() - start) / 1e9);
                elk.dispose();
            }
            default -> throw new IllegalArgumentException(request[0]);
        }
    }

    public static void main(String[] arguments) throws Exception {
        serve(Oracle::answer);
    }
}
