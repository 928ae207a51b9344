<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="http://www.w3.org/1999/XSL/Format">
  <xsl:template match="rows">
    <root>
      <layout-master-set><simple-page-master master-name="page" margin="2cm"><region-body/></simple-page-master></layout-master-set>
      <page-sequence master-reference="page">
        <flow flow-name="xsl-region-body">
          <block><instream-foreign-object>
            <svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="15" fill="red"/></svg>
          </instream-foreign-object></block>
          <table table-layout="fixed" width="100%"><table-body><xsl:apply-templates select="row"/></table-body></table>
        </flow>
      </page-sequence>
    </root>
  </xsl:template>
  <xsl:template match="row">
    <table-row>
      <table-cell><block><xsl:value-of select="@n"/> squared is <xsl:value-of select="@n * @n"/></block></table-cell>
      <table-cell><block>on page <page-number/></block></table-cell>
    </table-row>
  </xsl:template>
</xsl:stylesheet>
