import java.io.*;
import java.util.*;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.model.parameters.Imports;
import org.semanticweb.owlapi.util.SimpleRenderer;

/** OWLAPI 4.5, which Protégé and ROBOT use, as the judge of an edited file. */
public class Saver extends Harness {
    /** With the imports that a catalog beside it or one folder up lists. */
    static OWLOntology openInProject(String path) throws Exception {
        File folder = new File(path).getAbsoluteFile().getParentFile();
        return open(path, MissingImportHandlingStrategy.SILENT, folder, folder.getParentFile());
    }

    /** `save FILE SYNTAX COPY` keeps the file's prefixes, as Protégé does. */
    static void save(OWLOntology ontology, String syntax, String path) throws Exception {
        OWLDocumentFormat old = ontology.getOWLOntologyManager().getOntologyFormat(ontology), format = format(syntax);
        if (old.isPrefixOWLOntologyFormat() && format.isPrefixOWLOntologyFormat())
            format.asPrefixOWLOntologyFormat().copyPrefixesFrom(old.asPrefixOWLOntologyFormat());
        ontology.saveOntology(format, IRI.create(new File(path)));
    }

    /** `compare OLD NEW` lists the axioms of any kind that only one side has, with - or + in front. */
    static void compare(OWLOntology before, OWLOntology after) {
        onlyIn(before, after, "-");
        onlyIn(after, before, "+");
    }

    static void onlyIn(OWLOntology one, OWLOntology other, String sign) {
        Set<OWLAxiom> others = other.getAxioms(Imports.INCLUDED);
        for (OWLAxiom axiom : one.getAxioms(Imports.INCLUDED)) {
            if (!others.contains(axiom) && axiom.getAnonymousIndividuals().isEmpty())
                row(sign, new SimpleRenderer().render(axiom));
        }
    }

    static void answer(String[] request) throws Exception {
        if (request[0].equals("save")) save(openInProject(request[1]), request[2], request[3]);
        else compare(openInProject(request[1]), openInProject(request[2]));
    }

    public static void main(String[] arguments) throws Exception {
        serve(Saver::answer);
    }
}
